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

  /** An option of 'pack new'. The help ends with the default in brackets. */
  record Parameter(String flag, String label, String help) {}

  /** Returns the options that 'pack new' takes for it, besides the header. */
  List<Parameter> parameters();

  /** Returns the names of its folders in packs/. */
  default List<String> builtInPacks() {
    return List.of();
  }

  PackSpec read(Field manifest, PackContents contents);

  /** Returns the names that --set takes for that pack. */
  List<String> settable(Field manifest);

  /** Gives some of those parameters new values, and rewrites the files that follow from them. */
  void revise(Revision draft, Map<String, String> values);

  /** The files of a new pack, by name. {@code manifest} has its format, name and family already. */
  Map<String, String> newFiles(ObjectNode manifest, Choices choices);
}
