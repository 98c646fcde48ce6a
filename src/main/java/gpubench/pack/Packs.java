package gpubench.pack;

import gpubench.Failure;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the pack that a user names. */
public final class Packs {
  public static final String MANIFEST = "pack.json";
  public static final String DEFAULT = "genesis-mh";

  private static final List<String> BUILT_IN =
      Families.all().stream().flatMap(family -> family.builtInPacks().stream()).toList();

  private Packs() {}

  public static List<Pack> builtIn() {
    return BUILT_IN.stream().map(Packs::embedded).toList();
  }

  public static Pack inFolder(Path folder) {
    return PackReader.read(new PackFiles.Folder(folder));
  }

  public static Pack find(Setting name) {
    if (name.text().isEmpty()) {
      throw name.invalid("a pack's folder or name");
    }
    return find(name.text(), name.origin());
  }

  /** A folder, else a name under ./packs, else a built-in name. {@code origin} is the option. */
  public static Pack find(String name, String origin) {
    Optional<Path> local = folderOf(name);
    if (local.isPresent()) {
      return inFolder(local.get());
    }
    if (BUILT_IN.contains(name)) {
      return embedded(name);
    }
    String cause =
        places(name)
            .filter(Files::isDirectory)
            .findFirst()
            .map(folder -> "the folder " + folder + " has no " + MANIFEST)
            .orElse("there is no pack '" + name + "'");
    String igneum =
        name.contains("igneum-")
            ? " gpubench does not ship the Igneum project's packs: its own are different hashes,"
                + " and their rates are not comparable with Igneum's."
            : "";
    throw Failure.BAD_INPUT.error(
        Text.oneLine(
            String.format(
                "%s: %s.%s Give a pack's folder, a name under ./packs, or one of %s.",
                origin, cause, igneum, String.join(", ", BUILT_IN))));
  }

  /** Returns the pack's folder, or empty where {@link #find} would take a built-in pack. */
  public static Optional<Path> folderOf(String name) {
    return places(name).filter(folder -> Files.exists(folder.resolve(MANIFEST))).findFirst();
  }

  private static Stream<Path> places(String name) {
    return Stream.of(Path.of(name), Path.of("packs").resolve(name));
  }

  private static Pack embedded(String name) {
    return PackReader.read(new PackFiles.Embedded("packs/" + name));
  }

  /** A file under kernels/, as the jar embeds it. */
  public static String builtInSource(String name) {
    return new PackFiles.Embedded("kernels").read(name);
  }

  /**
   * The pack's name, marked where --set has changed it or a built-in pack of that name is another
   * hash.
   */
  public static String title(Pack pack) {
    if (!pack.changes().isEmpty()) {
      return pack.name() + " (" + pack.changes() + ")";
    }
    boolean impostor =
        BUILT_IN.contains(pack.name())
            && !embedded(pack.name()).algorithm().equals(pack.algorithm());
    return impostor ? pack.name() + " (" + pack.sha256().substring(0, 8) + ")" : pack.name();
  }
}
