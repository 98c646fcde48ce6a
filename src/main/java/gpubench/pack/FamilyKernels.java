package gpubench.pack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.device.Feature;
import gpubench.device.Source;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.system.error.BadInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The kernel sources of a built-in family: the files in its folders under kernels/, and those that
 * it generates from its parameters. A pack sees them all side by side in one folder.
 *
 * <p>A manifest's {@code sources} name an entry file for each program, and a shape's own {@code
 * sources} replace some of them for that shape. The entry file includes whatever else it needs:
 *
 * <pre>{@code
 * "sources": {"fill": "fill.c", "honest": "honest-gpu.c"},
 * "shapes": [{"name": "cpu", "sources": {"honest": "honest-cpu.c"}, ...}, ...]
 * }</pre>
 *
 * A program may name a list of files instead of one entry file, and those files are then joined in
 * order. The key {@code sources.common} lists files that are put at the start of every program.
 */
final class FamilyKernels {
  static final String MANIFEST = "kernels.json";
  private static final String SOURCES = "sources";
  private static final String COMMON = "common";

  private record Program(String shape, Feature requires, Role role) {}

  private final List<PackFiles.Embedded> folders;
  private final Map<String, String> generated;

  /** Where two folders have a file of one name, the first wins. */
  FamilyKernels(List<String> folderNames, BuiltInAlgorithm algorithm) {
    folders = folderNames.stream().map(name -> new PackFiles.Embedded("kernels/" + name)).toList();
    generated = algorithm.generatedSource();
  }

  /** Returns the {@code sources} and {@code shapes} for a new pack's manifest. */
  ObjectNode manifest() {
    return (ObjectNode) Field.root(MANIFEST, read(MANIFEST)).node();
  }

  /** Returns the same for a pack whose manifest has neither. A file in its folder wins. */
  Field manifestFor(PackContents contents) {
    contents.supply(MANIFEST, () -> read(MANIFEST));
    return contents.json(MANIFEST).allowing(SOURCES, "shapes");
  }

  /** Returns the text of every file that a new pack needs, by name. */
  Map<String, String> files() {
    SourceFiles files = new SourceFiles(this::exists, this::read, List.of());
    for (JsonNode sources : manifest().findValues(SOURCES)) {
      for (Field entry : new Field(MANIFEST, SOURCES, sources).members().values()) {
        files.read(fileNames(entry));
      }
    }
    return new TreeMap<>(files.texts());
  }

  /**
   * Reads every program of a pack, in each of its shapes. With {@code supplying}, a file that the
   * pack lacks is taken from the family.
   */
  PackSpec.Sources programs(
      Field kernels, Recipe recipe, PackContents contents, boolean supplying) {
    List<Role> roles = recipe.roles();
    List<String> names = roles.stream().map(Role::name).toList();
    Field usual =
        kernels.get(SOURCES).allowing(Stream.concat(Stream.of(COMMON), names.stream()).toList());
    List<String> common = usual.has(COMMON) ? fileNames(usual.get(COMMON)) : List.of();
    SourceFiles files =
        new SourceFiles(
            name -> contents.exists(name) || (supplying && exists(name)),
            name -> {
              if (supplying && exists(name)) {
                contents.supply(name, () -> read(name));
              }
              return contents.source(name, usual);
            },
            List.of());

    Map<List<String>, String> textByFiles = new HashMap<>();
    Map<Program, String> textByProgram = new HashMap<>();
    for (Field shape : kernels.get("shapes").items(1, Field.MAX_ENTRIES)) {
      Field own = shape.has(SOURCES) ? shape.get(SOURCES).allowing(names) : usual;
      for (Role role : roles) {
        Field entry = (own.has(role.name()) ? own : usual).get(role.name());
        List<String> all = Stream.concat(common.stream(), fileNames(entry).stream()).toList();
        textByProgram.putIfAbsent(
            new Program(
                shape.get("name").text(), shape.get("requires").constant(Feature.class), role),
            textByFiles.computeIfAbsent(all, _ -> files.joined(all, entry.origin())));
      }
    }
    if (supplying && !contents.list("").contains(MANIFEST)) {
      refuseUnusedKernelFiles(contents, files.texts().keySet());
    }
    return (title, role, _, shape, _) -> {
      String text = textByProgram.get(new Program(shape.name(), shape.requires(), role));
      return Source.of(title, shape.prelude() + requireNonNull(text));
    };
  }

  /**
   * A file in the folder replaces the family's file of that name. One that replaces none would be
   * ignored.
   */
  private static void refuseUnusedKernelFiles(PackContents contents, Set<String> used) {
    for (String name : contents.list("")) {
      if (name.matches(".*\\.[ch]") && !used.contains(name)) {
        throw new BadInputException(
            "the pack's folder has the file %s, which would be ignored: pack.json has no 'sources',"
                + " and no built-in kernel includes that file. Remove it, or make the pack again"
                + " with 'pack new' and edit the kernels there.",
            name);
      }
    }
  }

  private static List<String> fileNames(Field entry) {
    List<Field> names = entry.node().isArray() ? entry.items(0, Field.MAX_ENTRIES) : List.of(entry);
    return names.stream().map(PackContents::fileName).toList();
  }

  private boolean exists(String name) {
    return generated.containsKey(name) || folders.stream().anyMatch(folder -> folder.exists(name));
  }

  private String read(String name) {
    if (generated.containsKey(name)) {
      return generated.get(name);
    }
    return folders.stream().filter(each -> each.exists(name)).findFirst().orElseThrow().read(name);
  }
}
