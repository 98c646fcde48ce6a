package gpubench.build;

import gpubench.system.Folders;
import gpubench.text.SavedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.io.function.Uncheck;
import org.bouncycastle.LICENSE;

/** Writes the licence notices of the jar's libraries, from what each library itself comes with. */
final class Notices {
  private static final Pattern NOTICE_FILE =
      Pattern.compile("(?i)(.*/)?[^/]*(LICENSE|NOTICE)[^/.]*(\\.(txt|md))?");
  private static final Pattern DECLARED =
      Pattern.compile("(?s)<license>.*?<name>(.*?)</name>(?:\\s*<url>(.*?)</url>)?");
  private static final Pattern FIRST_COMMENT =
      Pattern.compile("(?s)\\A\\s*(/\\*.*?\\*/|(//[^\\n]*\\n)+)");

  private Notices() {}

  /**
   * Takes the folder with the libraries, their POMs and some of their sources, and the file to
   * write.
   */
  static void main(String[] args) throws IOException {
    StringBuilder text =
        new StringBuilder("gpubench.jar holds these libraries, under these terms.\n");
    for (Path pom : Folders.list(Path.of(args[0]), "*.pom")) {
      String library = String.valueOf(pom.getFileName()).replaceFirst("\\.pom$", "");
      // A jar of native code is built from the sources of the library that it belongs to.
      String owner = library.replace("-natives", "");
      List<String> notices = noticesOf(owner, pom.resolveSibling(owner + ".pom"));
      if (notices.isEmpty()) {
        throw new IllegalStateException(
            library + " comes with no licence. Add its sources in pom.xml.");
      }
      text.append("\n==== ")
          .append(library)
          .append(" ====\n\n")
          .append(String.join("\n\n", notices))
          .append('\n');
    }
    Files.writeString(Path.of(args[1]), text);
  }

  private static List<String> noticesOf(String library, Path pom) throws IOException {
    List<String> notices = new ArrayList<>();
    DECLARED
        .matcher(Files.readString(pom))
        .results()
        .forEach(
            licence ->
                notices.add(
                    licence.group(1).strip()
                        + (licence.group(2) == null ? "" : ": " + licence.group(2).strip())));
    if (library.startsWith("bcprov")) {
      // Bouncy Castle ships its text as a class.
      notices.add(LICENSE.licenseText);
    }
    for (Path jar : Folders.list(pom.resolveSibling(""), library + "*.jar")) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        zip.stream()
            .filter(entry -> NOTICE_FILE.matcher(entry.getName()).matches())
            .forEach(entry -> notices.add(text(zip, entry)));
        // Where a jar has no such file, the notice heads each of its source files.
        zip.stream()
            .filter(entry -> entry.getName().matches(".*/\\w+\\.java"))
            .flatMap(entry -> FIRST_COMMENT.matcher(text(zip, entry)).results())
            .findFirst()
            .ifPresent(comment -> notices.add(comment.group(1)));
      }
    }
    return notices;
  }

  private static String text(ZipFile zip, ZipEntry entry) {
    return SavedText.decode(Uncheck.get(() -> zip.getInputStream(entry).readAllBytes()))
        .stripTrailing();
  }
}
