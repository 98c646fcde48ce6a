package gpubench.pack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.text.Json;
import gpubench.text.Setting;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A hash for which gpubench has both a CPU reference and kernels. docs/packs.md describes the
 * manifest of its packs.
 *
 * <p>A subclass only names its parameters, and turns their values into a {@link BuiltInAlgorithm}.
 * This class then reads, creates and revises the family's packs:
 *
 * <pre>{@code
 * public static final class Family extends BuiltInFamily {
 *   public Family() {
 *     super("toy", List.of("toy", "common"), WORDS);
 *   }
 *
 *   protected Toy algorithm(ParameterValues values) {
 *     return new Toy(values.get(WORDS));
 *   }
 * }
 * }</pre>
 */
public abstract class BuiltInFamily implements Family {
  private static final List<String> FIELDS =
      List.of(
          "$schema format name family vectors parameters sources shapes max_batch".split(" ", -1));
  private static final String KERNELS = "kernels.json";

  private final String name;
  private final List<String> kernelFolders;
  private final List<Parameter<?>> parameters;

  /** Takes the folders under kernels/ that hold the family's files, with its own first. */
  protected BuiltInFamily(String name, List<String> kernelFolders, Parameter<?>... parameters) {
    this.name = name;
    this.kernelFolders = kernelFolders;
    this.parameters = List.of(parameters);
  }

  /** Makes the algorithm. A new manifest lists the values in the order in which this reads them. */
  protected abstract BuiltInAlgorithm algorithm(ParameterValues values);

  /** Makes the algorithm from the object of a manifest that holds its parameters. */
  final BuiltInAlgorithm readAlgorithm(Field values) {
    return algorithm(new ParameterValues(values.allowing(settable(values))));
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final List<Parameter<?>> parameters() {
    return parameters;
  }

  /** Most families have one built-in pack, of their own name. */
  @Override
  public List<String> builtInPacks() {
    return List.of(name());
  }

  @Override
  public final PackSpec read(Field manifest, PackContents contents) {
    manifest.allowing(FIELDS);
    BuiltInAlgorithm algorithm = readAlgorithm(manifest.get("parameters"));
    Vectors vectors = VectorsReader.threeWarps(contents.json(manifest.get("vectors")), algorithm);
    Field kernels =
        manifest.has("sources") || manifest.has("shapes")
            ? manifest
            : suppliedKernels(algorithm, contents);

    // The first release's packs list no partial kernel.
    Recipe usual =
        kernels.get("sources").has(Role.PARTIAL.name())
            ? algorithm.recipe()
            : algorithm.recipe().without(Role.PARTIAL);
    Field maxBatch = manifest.get("max_batch", Recipe.MAX_BATCH);
    Recipe recipe =
        usual.withMaxBatch(maxBatch.integer(usual.minBatch(), Recipe.HIGHEST_MAX_BATCH));
    Map<Role, String> sources = sources(kernels.get("sources"), recipe, contents);
    return new PackSpec(
        algorithm.summary(),
        algorithm,
        algorithm.datasetMib(),
        algorithm.maxDatasetMib(),
        Long.SIZE,
        algorithm.reads(),
        vectors,
        ShapeReader.shapes(kernels.get("shapes")),
        Map.of(Lane.Name.CUDA, recipe, Lane.Name.OPENCL, recipe),
        (title, role, _, shape, _) ->
            Source.of(title, shape.prelude() + requireNonNull(sources.get(role))),
        Map.of());
  }

  @Override
  public final Map<String, String> newFiles(ObjectNode manifest, NewPackRequest request) {
    ParameterValues values = request.valuesFor(this);
    BuiltInAlgorithm algorithm = algorithm(values);
    String header = request.header(this, algorithm.headerBytes());
    Vectors vectors =
        Vectors.toBeComputed(header, algorithm.datasetMib(), Vectors.lastNonce(Long.SIZE));
    manifest.set("parameters", values.toJson());
    manifest.put("vectors", VectorsWriter.USUAL_FILE).setAll(ownKernels());
    Map<String, String> files = kernelFiles(algorithm);
    files.put(VectorsWriter.USUAL_FILE, vectorsFile(vectors, algorithm.newReference(), algorithm));
    files.put(Packs.MANIFEST, Json.pretty(manifest));
    return files;
  }

  @Override
  public final List<String> settable(Field manifest) {
    return parameters.stream().map(Parameter::name).toList();
  }

  @Override
  public final void revise(Revision draft, Map<String, Setting> changes) {
    ParameterValues values =
        new ParameterValues(
            draft.manifest().get("parameters"),
            changes,
            draft.original().name(),
            ParameterValues.REFUSE);
    BuiltInAlgorithm algorithm = algorithm(values);
    draft.json().set("parameters", values.toJson());
    draft.generate(algorithm::generatedSource);
    Vectors old = draft.original().vectors();
    Vectors resized =
        new Vectors(
            old.header(),
            old.warps().stream().map(warp -> warp.toBeComputedAt(algorithm.datasetMib())).toList());
    draft.put(
        PackContents.fileName(draft.manifest().get("vectors")),
        vectorsFile(resized, draft.reference(algorithm), algorithm));
  }

  /** Gives the family's own kernels to a manifest that lists none. A file in its folder wins. */
  private Field suppliedKernels(BuiltInAlgorithm algorithm, PackContents contents) {
    kernelFiles(algorithm).forEach((name, text) -> contents.supply(name, () -> text));
    contents.supply(KERNELS, () -> template(KERNELS));
    return contents.json(KERNELS).allowing("sources", "shapes");
  }

  private ObjectNode ownKernels() {
    return (ObjectNode) Field.root(KERNELS, template(KERNELS)).node();
  }

  private Map<String, String> kernelFiles(BuiltInAlgorithm algorithm) {
    Map<String, String> files = new TreeMap<>(algorithm.generatedSource());
    for (JsonNode role : ownKernels().path("sources")) {
      role.forEach(file -> files.computeIfAbsent(file.textValue(), this::template));
    }
    return files;
  }

  private String template(String name) {
    return kernelFolders.stream()
        .map(folder -> new PackFiles.Embedded("kernels/" + folder))
        .filter(folder -> folder.exists(name))
        .findFirst()
        .orElseThrow()
        .read(name);
  }

  private static String vectorsFile(
      Vectors vectors, Reference reference, BuiltInAlgorithm algorithm) {
    List<Vectors.Warp> warps = vectors.computedBy(reference, algorithm.vectorsPerWarp()).warps();
    return VectorsWriter.text(
        "warps", vectors.header(), warps, algorithm.datasetMib(), algorithm.mixBytes());
  }

  private static Map<Role, String> sources(Field field, Recipe recipe, PackContents contents) {
    List<Role> roles =
        Stream.concat(
                Stream.of(Role.FILL).filter(_ -> !recipe.fillKernels().isEmpty()),
                recipe.hashes().keySet().stream().sorted())
            .toList();
    field.allowing(Stream.concat(Stream.of("common"), roles.stream().map(Role::name)).toList());
    String common = joined(field.get("common"), contents);
    return roles.stream()
        .collect(
            Collectors.toMap(
                role -> role, role -> common + joined(field.get(role.name()), contents)));
  }

  // The #line marks make a compiler's log point into the user's own files.
  private static String joined(Field names, PackContents contents) {
    return names.items(0, PackContents.MAX_ENTRIES).stream()
        .map(PackContents::fileName)
        .map(
            name ->
                "#line 1 \""
                    + name.replaceAll("[^\\w. /+-]", "_")
                    + "\"\n"
                    + contents.source(name, names))
        .collect(Collectors.joining());
  }
}
