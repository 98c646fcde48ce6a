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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Everything that a compiler needs to build one program.
 *
 * <p>A built-in kernel is a single text, as in {@code Source.of("the probe", text)}. A custom
 * pack's kernel stays in its own files: the text then only defines macros and {@link #include}s
 * them, and {@link #withFilesOnDisk} writes them to a temporary folder while the compiler runs.
 *
 * @param title names the program in errors, as in "the honest kernel of pack ethash"
 * @param files the text of each file, by its path within the pack
 * @param includeFolders the pack's folders in which the compiler also looks for includes
 * @param needsNvcc whether NVRTC cannot compile it
 * @param withholdsItsLog whether a compile error must give only the places that the log names
 */
public record Source(
    String title,
    String text,
    List<String> options,
    Map<String, String> files,
    List<String> includeFolders,
    boolean needsNvcc,
    boolean withholdsItsLog) {
  private static final String ROOT = "<pack>";
  // On disk the pack's folder lies under enough folders of this name for its outside files.
  private static final String LEVEL = "/_";
  private static final int MOST_PLACES = 10;

  /** The text to compile and the folders to search, with real paths in both. */
  public record OnDisk(String text, List<String> includeFolders) {}

  /** Includes a file by its full path, since compilers would look in the working folder first. */
  public static String include(String file) {
    return "#include \"" + ROOT + "/" + file + "\"\n";
  }

  public static Source of(String title, String text) {
    return new Source(title, text, List.of(), Map.of(), List.of(), false, false);
  }

  /** Whether a path from a pack's folder leads out of it. The path must be normalized. */
  public static boolean isOutside(String path) {
    return levelsUp(path) > 0;
  }

  /** Counts the ".." at the start of a normalized path. */
  public static int levelsUp(String path) {
    return (int) Stream.of(path.split("/", -1)).takeWhile(".."::equals).count();
  }

  public Source withholdingItsLog() {
    return new Source(title, text, options, files, includeFolders, needsNvcc, true);
  }

  public Source followedBy(String more) {
    return new Source(
        title,
        text + "\n" + more + "\n",
        options,
        files,
        includeFolders,
        needsNvcc,
        withholdsItsLog);
  }

  /**
   * Whether the program may depend on a macro that the text defines. It does if the name appears a
   * second time. It also may if the program pastes tokens with ##, which can spell any name, unless
   * every paste appends a digit and the name has none.
   */
  public boolean uses(String macro) {
    String all =
        String.join("\n", text, String.join("\n", options), String.join("\n", files.values()));
    return Pattern.compile("\\b" + Pattern.quote(macro) + "\\b").matcher(all).results().count() > 1
        || Pattern.compile(macro.matches(".*\\d.*") ? "##" : "##\\s*+\\D").matcher(all).find();
  }

  public Source withOption(String option) {
    List<String> all = Stream.concat(options.stream(), Stream.of(option)).toList();
    return new Source(title, text, all, files, includeFolders, needsNvcc, withholdsItsLog);
  }

  /**
   * Makes the program unique, so that a compile cannot be answered from a compiler's cache. The
   * salt goes into a variable's name, because a comment or macro would not survive preprocessing.
   */
  public Source salted(long salt) {
    String qualifier = "#ifdef __CUDACC__\n__device__\n#else\n__constant\n#endif\n";
    return followedBy(qualifier + "int cold_" + Text.hex(salt) + " = 1;");
  }

  /** Writes the files into the folder, and returns the text that includes them by that path. */
  public String writeFiles(Path folder, String includePath) throws IOException {
    Path own = Files.createDirectories(Path.of(folder + nesting()));
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path path = own.resolve(file.getKey()).normalize();
      Files.createDirectories(path.resolveSibling(""));
      Files.writeString(path, file.getValue());
    }
    return text.replace(ROOT, includePath + nesting());
  }

  private String nesting() {
    Stream<String> paths = Stream.concat(files.keySet().stream(), includeFolders.stream());
    return LEVEL.repeat(paths.mapToInt(Source::levelsUp).max().orElse(0));
  }

  /** Returns an error that has nothing of the log but each "file:line" of the source's files. */
  private String placesIn(String error) {
    String names = files.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|"));
    Stream<String> places =
        Pattern.compile("(" + names + ")[:(](\\d{1,7})")
            .matcher(error)
            .results()
            .map(place -> place.group(1) + ":" + place.group(2));
    return title
        + " does not compile. The compiler's log is left out of stored results, since it may quote"
        + " files from outside the pack's folder; 'gpubench pack check' shows it. It names these"
        + " places: "
        + places.distinct().limit(MOST_PLACES).collect(Collectors.joining(", "));
  }

  /** Runs a compiler while the files lie in a temporary folder. */
  public <T> T withFilesOnDisk(Function<OnDisk, T> compile) {
    if (files.isEmpty()) {
      return compile.apply(new OnDisk(text, List.of()));
    }
    Path root = Folders.temporary();
    Path own = Path.of(root + nesting());
    try {
      String onDisk = writeFiles(root, root.toString());
      Stream<Path> folders =
          Stream.concat(Stream.of(own), includeFolders.stream().map(own::resolve));
      List<String> searched = folders.map(Path::toString).distinct().toList();
      return compile.apply(new OnDisk(onDisk, searched));
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot copy the sources to " + root, e, "Set TMPDIR to a folder with room.");
    } catch (CompileException e) {
      // The log should name the user's files, not the copies.
      String error = e.getMessage().replace(own + "/", "");
      throw e.withMessage(withholdsItsLog ? placesIn(error) : error);
    } finally {
      Folders.discard(root);
    }
  }
}
