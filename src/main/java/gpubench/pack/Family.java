package gpubench.pack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.text.Setting;
import java.util.List;
import java.util.Map;

/**
 * A kind of pack, named by the field {@code family} of pack.json. Each built-in hash is a family
 * (see {@link BuiltInFamily}), and users' own kernels are the family "custom". Everything that
 * differs between families stays behind this interface, so no other package names one.
 *
 * <p>The families are listed in META-INF/services/gpubench.pack.Family.
 */
public interface Family {

  /** Returns its name in pack.json and for --family. */
  String name();

  /** Returns the parameters that 'pack new' takes for it. */
  List<Parameter<?>> parameters();

  /** Returns the names of its folders in packs/. */
  default List<String> builtInPacks() {
    return List.of();
  }

  /** Validates a manifest, and reads the files that it names. */
  PackSpec read(Field manifest, PackContents contents);

  /** Returns the names that --set takes for a pack with that manifest. */
  List<String> settable(Field manifest);

  /** Gives parameters new values, by name, and rewrites the files that depend on them. */
  void revise(Revision draft, Map<String, Setting> values);

  /**
   * Returns a new pack's files, by name. {@code manifest} has its format, name and family already.
   */
  Map<String, String> newFiles(ObjectNode manifest, NewPackRequest request);
}
