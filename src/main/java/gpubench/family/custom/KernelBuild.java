package gpubench.family.custom;

import static gpubench.pack.SourceFiles.PLAIN_NAME;
import static gpubench.pack.SourceFiles.normalized;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import gpubench.device.Declarations;
import gpubench.device.Source;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.pack.ShapeReader;
import gpubench.pack.SourceFiles;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.text.Text;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How one kernel's source is compiled: its files, macros, options and compiler. The kernel's own
 * fields replace its lane's, except that its macros are added to the lane's.
 */
final class KernelBuild {
  private enum CompilerName {
    NVRTC,
    NVCC
  }

  /** The files that the compiler gets. {@code includeLines} has an #include for each source. */
  record SourceTree(String includeLines, Map<String, String> texts, List<String> includeFolders) {}

  private static final Pattern HEADER_NAME = Pattern.compile(".*\\.(h|hh|hpp|cuh|cl|inc|inl)");

  private static final Pattern INCLUDE_OF_A_MACRO =
      Pattern.compile("(?m)^[ \\t]*#[ \\t]*include[ \\t]+\\w");
  private static final Pattern FILE_NAME = Pattern.compile("(?<![\\w.+-])[\\w+-]++(\\.\\w++)++");

  private final SourceTree tree;
  private final Set<Variable> compiledIn = new HashSet<>();
  private final Map<String, Function<Scope, String>> laneMacros;
  private final Map<String, Function<Scope, String>> ownMacros;
  private final List<String> options;
  private final boolean needsNvcc;

  /** {@code values} knows the names that a macro may use. */
  KernelBuild(Field kernel, Field lane, SourceTree tree, ValueReader values) {
    this.tree = tree;
    laneMacros = macros(lane, values);
    ownMacros = macros(kernel, values);
    Field fields = kernel.inheriting(lane);
    options = fields.itemsOf("options").stream().map(KernelBuild::line).toList();
    needsNvcc = fields.get("compiler", "nvrtc").constant(CompilerName.class) == CompilerName.NVCC;
  }

  /** Reads a kernel's sources, and the headers of its pack. */
  static SourceTree readTree(Field list, List<Field> includes, PackContents contents) {
    List<String> sources =
        list.items(1, Field.MAX_ENTRIES).stream().map(KernelBuild::sourcePath).toList();
    for (Field folder : includes) {
      folder.require(!contents.lacksFolder(path(folder)), "a folder that exists");
    }
    List<String> folders = includes.stream().map(KernelBuild::path).toList();
    SourceFiles files =
        new SourceFiles(contents::exists, name -> contents.source(name, list), folders);
    files.read(sources);
    // Only the compiler can follow an #include of a macro, so read every header in these folders.
    Predicate<String> isHeader =
        HEADER_NAME
            .asMatchPredicate()
            .and(PLAIN_NAME.asMatchPredicate())
            .and(SourceFiles::isReadable);
    files.read(
        folders.stream().flatMap(each -> contents.list(each).stream()).filter(isHeader).toList());
    readNamedHeaders(files, contents, isHeader);
    String includeLines = sources.stream().map(Source::include).collect(Collectors.joining());
    return new SourceTree(includeLines, files.texts(), folders);
  }

  /**
   * If a macro builds an #include, reads each header in any subfolder whose file name occurs in the
   * manifest or in a source that has been read. Reading them all could pass the limit on sources.
   */
  private static void readNamedHeaders(
      SourceFiles files, PackContents contents, Predicate<String> isHeader) {
    if (files.texts().values().stream().noneMatch(INCLUDE_OF_A_MACRO.asPredicate())) {
      return;
    }
    List<String> headers = contents.listAll().stream().filter(isHeader).toList();
    Set<String> mentioned =
        new HashSet<>(fileNamesIn(contents.json(Packs.MANIFEST).node().toString()));
    Set<String> searched = new HashSet<>();
    while (searched.size() < files.texts().size()) {
      files
          .texts()
          .forEach(
              (name, text) -> mentioned.addAll(searched.add(name) ? fileNamesIn(text) : List.of()));
      files.read(
          headers.stream()
              .filter(path -> mentioned.contains(path.substring(path.lastIndexOf('/') + 1)))
              .toList());
    }
  }

  private static List<String> fileNamesIn(String text) {
    return FILE_NAME.matcher(text).results().map(MatchResult::group).toList();
  }

  /** Returns the variables that the macros use, whose values are therefore part of the binary. */
  Set<Variable> compiledIn() {
    return compiledIn;
  }

  /** Returns the #define lines. A tuned value replaces the lane's macro, but not the kernel's. */
  @CanIgnoreReturnValue
  String prelude(Shape variant, Scope sizes) {
    Map<String, Object> macros = new LinkedHashMap<>();
    laneMacros.forEach((name, text) -> macros.put(name, text.apply(variant.in(sizes))));
    macros.putAll(variant.defines());
    ownMacros.forEach((name, text) -> macros.put(name, text.apply(variant.in(sizes))));
    return Shape.prelude(macros);
  }

  Source source(String title, Invocation kernel, Shape variant, Scope sizes) {
    String text = prelude(variant, sizes) + tree.includeLines;
    Source source =
        new Source(title, text, options, tree.texts, tree.includeFolders, needsNvcc, false);
    Optional<String> marker = kernel.instanceMarker();
    if (marker.isEmpty()) {
      return source;
    }
    // Naming a template's instance makes the compiler build it. Taking its address reveals its
    // mangled name, and is left out of the code that is loaded.
    return source.followedBy(
        """
        extern "C" __global__ void %s(void **address) {
        #ifdef %s
          *address = (void *)%s;
        #else
          (void)(void *)%3$s;
        #endif
        }\
        """
            .formatted(marker.get(), Declarations.INSPECTING, kernel.entry()));
  }

  private Map<String, Function<Scope, String>> macros(Field owner, ValueReader values) {
    Map<String, Function<Scope, String>> macros = new LinkedHashMap<>();
    Map<String, Field> defines = owner.find("defines").map(ShapeReader::macros).orElse(Map.of());
    for (Map.Entry<String, Field> define : defines.entrySet()) {
      Field value = define.getValue();
      boolean isNumber = value.node().isIntegralNumber();
      value.require(isNumber || value.node().isTextual(), "a whole number, or text in quotes");
      String text = isNumber ? value.node().asText() : line(value);
      macros.put(define.getKey(), values.template(value.origin(), text, compiledIn));
    }
    return macros;
  }

  private static String line(Field field) {
    String text = field.text();
    field.require(Text.oneLine(text).equals(text) && !text.endsWith("\\"), "one line");
    return text;
  }

  private static String path(Field field) {
    String name = field.text().replace('\\', '/');
    field.require(
        PLAIN_NAME.matcher(name).matches() && !name.isBlank() && !name.startsWith("/"),
        "a path from the pack's folder, of letters, digits, spaces and _.+@/-");
    return normalized(name);
  }

  private static String sourcePath(Field field) {
    field.require(
        SourceFiles.isReadable(path(field)),
        "inside the pack's folder, or else named like source code (such as .cl, .cu or .h) and in"
            + " no hidden folder");
    return path(field);
  }
}
