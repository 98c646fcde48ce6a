package gpubench.pack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;

/** A kind of pack. Whatever differs between families stays behind this interface. */
public interface Family {
  /** The fields of every manifest. */
  List<String> COMMON_FIELDS = List.of("$schema", "format", "name", "family", "vectors");

  /** As pack.json and --family have it. */
  String name();

  Design read(Field manifest, PackContents contents);

  /** The files of a new pack, by name. {@code manifest} has its format, name and family already. */
  Map<String, String> newFiles(ObjectNode manifest, Choices choices);
}
