package gpubench.device;

import gpubench.system.Folders;
import gpubench.system.error.CompileException;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a compiler is given. {@code text} reaches {@code files} by {@link #include}, and they reach
 * each other as usual, also through {@code includeFolders}. {@code title} names the source in
 * errors.
 */
public record Source(
    String title,
    String text,
    List<String> options,
    Map<String, String> files,
    List<String> includeFolders,
    boolean needsNvcc) {
  private static final String ROOT = "<pack>";

  /** The text and the folders to search, while the files lie on disk. */
  public record OnDisk(String text, List<String> includeFolders) {}

  /** By its full path, since compilers would look in the working folder first. */
  public static String include(String file) {
    return "#include \"" + ROOT + "/" + file + "\"\n";
  }

  public static Source of(String title, String text) {
    return new Source(title, text, List.of(), Map.of(), List.of(), false);
  }

  public Source followedBy(String more) {
    return new Source(title, text + "\n" + more + "\n", options, files, includeFolders, needsNvcc);
  }

  /**
   * Whether a macro that the text defines is named anywhere else. Pasting tokens could spell any
   * name, so that counts too, unless it adds a digit and the name has none.
   */
  public boolean uses(String macro) {
    String all =
        String.join("\n", text, String.join("\n", options), String.join("\n", files.values()));
    return Pattern.compile("\\b" + Pattern.quote(macro) + "\\b").matcher(all).results().count() > 1
        || Pattern.compile(macro.matches(".*\\d.*") ? "##" : "##\\s*+\\D").matcher(all).find();
  }

  public Source withOption(String option) {
    return new Source(
        title,
        text,
        Stream.concat(options.stream(), Stream.of(option)).toList(),
        files,
        includeFolders,
        needsNvcc);
  }

  /**
   * Adds a variable named after the salt. It survives preprocessing, so even a compiler's cache
   * that cannot be turned off misses.
   */
  public Source salted(long salt) {
    return followedBy(
        "#ifdef __CUDACC__\n__device__\n#else\n__constant\n#endif\nint cold_"
            + Text.hex(salt)
            + " = 1;");
  }

  public <T> T withFilesOnDisk(Function<OnDisk, T> compile) {
    if (files.isEmpty()) {
      return compile.apply(new OnDisk(text, List.of()));
    }
    Path root = Folders.temporary();
    try {
      for (Map.Entry<String, String> file : files.entrySet()) {
        Path path = root.resolve(file.getKey());
        Files.createDirectories(path.resolveSibling(""));
        Files.writeString(path, file.getValue());
      }
      return compile.apply(
          new OnDisk(
              text.replace(ROOT, root.toString()),
              Stream.concat(Stream.of(root), includeFolders.stream().map(root::resolve))
                  .map(Path::toString)
                  .distinct()
                  .toList()));
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot copy the sources to " + root, e, "Set TMPDIR to a folder with room.");
    } catch (CompileException e) {
      // The log should name the user's files, not the copies.
      throw e.withMessage(e.getMessage().replace(root + "/", ""));
    } finally {
      Folders.discard(root);
    }
  }
}
