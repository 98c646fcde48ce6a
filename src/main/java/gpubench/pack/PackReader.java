package gpubench.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.system.Sha256;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.util.Map;
import java.util.SortedMap;

/** Reads what every manifest has, and leaves the rest to its family. */
final class PackReader {
  static final int FORMAT = 1;

  private PackReader() {}

  static Pack read(PackFiles files) {
    return read(files, Map.of());
  }

  /** Takes those texts in place of the files of their names. */
  static Pack read(PackFiles files, Map<String, String> replaced) {
    PackContents contents = new PackContents(files, replaced);
    Field manifest = contents.json(Packs.MANIFEST);
    int format = manifest.get("format").integer(1, Integer.MAX_VALUE);
    if (format > FORMAT) {
      throw new BadInputException(
          "%s is %s, and this gpubench reads up to %s. Use a newer gpubench.",
          manifest.get("format").origin(), format, FORMAT);
    }
    PackSpec spec =
        Families.named(manifest.get("family").text(), manifest.get("family").origin())
            .read(manifest, contents);
    String name = checkName(manifest.get("name").text(), manifest.get("name").origin());
    SortedMap<String, String> sha256ByName = contents.sha256ByName();
    return new Pack(name, digest(sha256ByName), sha256ByName, spec, contents.snapshot());
  }

  static String checkName(String name, String origin) {
    if (name.isBlank() || name.length() > 100 || !Text.oneLine(name).equals(name)) {
      throw Text.invalid(origin, name, "one line of 1 to 100 characters");
    }
    return name;
  }

  // The digest of what sha256sum prints for the files in name order.
  private static String digest(SortedMap<String, String> sha256ByName) {
    StringBuilder sums = new StringBuilder();
    sha256ByName.forEach((name, sha256) -> sums.append(sha256 + "  " + name + "\n"));
    return Sha256.hex(sums.toString().getBytes(UTF_8));
  }
}
