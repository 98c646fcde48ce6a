package gpubench.pack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.device.Lane;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.text.Json;
import gpubench.text.Setting;
import java.util.List;
import java.util.Map;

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
    return algorithm(new ParameterValues(values.allowing(settable(values)), Map.of(), null));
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
    boolean listsKernels = manifest.has("sources") || manifest.has("shapes");
    FamilyKernels supplied = new FamilyKernels(kernelFolders, algorithm);
    Field kernels = listsKernels ? manifest : supplied.manifestFor(contents);

    // The first release's packs list no partial kernel.
    boolean hasPartial = kernels.get("sources").has(Role.PARTIAL.name());
    Recipe usual = hasPartial ? algorithm.recipe() : algorithm.recipe().without(Role.PARTIAL);
    Field maxBatch = manifest.get("max_batch", Recipe.MAX_BATCH);
    Recipe recipe =
        usual.withMaxBatch(maxBatch.integer(usual.minBatch(), Recipe.HIGHEST_MAX_BATCH));
    List<Shape> shapes = ShapeReader.shapes(kernels.get("shapes"));
    PackSpec.Sources sources = supplied.programs(kernels, recipe, contents, !listsKernels);
    return new PackSpec(
        algorithm.summary(),
        algorithm,
        algorithm.datasetMib(),
        algorithm.maxDatasetMib(),
        Long.SIZE,
        algorithm.reads(),
        vectors,
        shapes,
        Map.of(Lane.Name.CUDA, recipe, Lane.Name.OPENCL, recipe),
        sources,
        Map.of());
  }

  @Override
  public final Map<String, String> newFiles(ObjectNode manifest, NewPackRequest request) {
    ParameterValues values = request.valuesFor(this);
    BuiltInAlgorithm algorithm = algorithm(values);
    String header = request.header(this, algorithm.headerBytes());
    Vectors vectors =
        Vectors.toBeComputed(header, algorithm.datasetMib(), Vectors.lastNonce(Long.SIZE));
    manifest.set("parameters", values.used());
    FamilyKernels kernels = new FamilyKernels(kernelFolders, algorithm);
    manifest.put("vectors", VectorsWriter.USUAL_FILE).setAll(kernels.manifest());
    Map<String, String> files = kernels.files();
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
    Field stored = draft.manifest().get("parameters");
    ParameterValues values = new ParameterValues(stored, changes, draft.original().name());
    BuiltInAlgorithm algorithm = algorithm(values);
    draft.json().set("parameters", values.used());
    draft.generate(algorithm::generatedSource);
    Reference reference = draft.references.apply(algorithm);
    String vectors = vectorsFile(draft.original().vectors(), reference, algorithm);
    draft.put(VectorsWriter.fileOf(draft.manifest()), vectors);
  }

  /** Computes the same header and nonces at the algorithm's own size. */
  private static String vectorsFile(Vectors old, Reference reference, BuiltInAlgorithm algorithm) {
    int mib = algorithm.datasetMib();
    List<Vectors.Warp> wanted = old.warps().stream().map(warp -> warp.toBeComputedAt(mib)).toList();
    Vectors fresh = new Vectors("", wanted).computedBy(reference, algorithm.vectorsPerWarp());
    return VectorsWriter.text("warps", old.header(), fresh.warps(), mib, algorithm.mixBytes());
  }
}
