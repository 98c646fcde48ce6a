package gpubench.family.custom;

import static gpubench.pack.recipe.Scope.Variable.COUNT;
import static gpubench.pack.recipe.Scope.Variable.DATASET_BYTES;
import static gpubench.pack.recipe.Scope.Variable.DATASET_MIB;
import static gpubench.pack.recipe.Scope.Variable.FIRST;
import static gpubench.pack.recipe.Scope.Variable.GROUP_SIZE;
import static gpubench.pack.recipe.Scope.Variable.LOOP;
import static gpubench.pack.recipe.Scope.Variable.NONCE;
import static gpubench.pack.recipe.Scope.Variable.NONCES_PER_THREAD;
import static gpubench.pack.recipe.Scope.Variable.STORED_PPM;
import static gpubench.pack.recipe.Scope.Variable.TARGET;
import static java.util.Objects.requireNonNull;

import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.family.custom.KernelBuild.SourceTree;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Shape;
import gpubench.pack.ShapeReader;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Geometry;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Reads how a custom pack's kernels are built and launched on one lane, CUDA or OpenCL. Each field
 * comes from the lane's own object in the manifest, or else from the top level.
 *
 * <p>Most of the work is to decide which names an expression may use in each place. For example, a
 * set-up kernel knows {@code first} but not {@code nonce}.
 */
final class LaneReader {
  private static final int MOST_REPEATS = 1 << 16;
  private static final int MOST_THREADS_PER_NONCE = 1 << 20;
  private static final List<String> OPENCL_ONLY = List.of("global_offset");
  private static final List<String> CUDA_ONLY = List.of("symbols", "shared_bytes", "compiler");

  final Recipe recipe;
  final Shape shape;
  final int largestMib;

  private final Field lane;
  private final boolean cuda;
  private final CustomHash hash;
  private final PackContents contents;
  private final ValueReader constants;
  // Besides the parameters, this knows the dataset's size.
  private final ValueReader sizes;
  private final ResultLayoutReader result;
  private final List<Storage> buffers;
  private final Map<List<Object>, SourceTree> trees = new HashMap<>();
  private final Map<String, KernelBuild> buildByOrigin = new LinkedHashMap<>();
  private final int minBatch;
  private final int maxBatch;
  private final boolean maxBatchIsGiven;
  // The kernels can hash no other number of nonces than maxBatch.
  private boolean batchIsFixed;

  LaneReader(Lane.Name name, Field manifest, CustomHash hash, PackContents contents) {
    this.hash = hash;
    this.contents = contents;
    cuda = name == Lane.Name.CUDA;
    Field own = manifest.get(Text.word(name));
    lane = ManifestSchema.checkFields(own, "/properties/" + Text.word(name)).inheriting(manifest);
    constants = hash.constants;
    batchIsFixed = lane.has("batch");
    if (batchIsFixed) {
      boolean alone = !lane.has("min_batch") && !lane.has("max_batch");
      lane.get("batch").require(alone, "left out beside min_batch or max_batch");
    }
    minBatch = constants.number(lane.get("min_batch", 1), 1, Recipe.MAX_BATCH);
    Field most = lane.get(batchIsFixed ? "batch" : "max_batch", Recipe.MAX_BATCH);
    maxBatch = constants.number(most, 1, Recipe.HIGHEST_MAX_BATCH);
    most.require(maxBatch >= minBatch, "at least min_batch, which is " + minBatch);
    maxBatchIsGiven = batchIsFixed || lane.has("max_batch");
    result = ResultLayoutReader.read(own, manifest, hash, maxBatch);
    ValueReader values =
        hash.datasetMib == 0 ? constants : constants.with(DATASET_MIB, DATASET_BYTES);
    sizes = values.withLengths(hash.vectors.headerBytes(), result.layout().hashBytes());
    buffers = new BufferReader(hash, contents, sizes).read(lane);
    Recipe declared = readRecipe();
    shape = readShape(Text.word(name), declared);
    SizeLimit limit = new SizeLimit(hash, shape);
    recipe = limit.withFittingBatch(declared, maxBatchIsGiven);
    largestMib = limit.largestMib(recipe);
    // A macro that cannot be evaluated should fail now, and not when the kernel is compiled.
    buildByOrigin.values().forEach(build -> build.prelude(shape, macroScope(hash.datasetMib)));
  }

  /** Returns the source of one kernel, for one variant and one dataset size. */
  Source source(String title, Invocation kernel, Shape variant, int datasetMib) {
    KernelBuild build = requireNonNull(buildByOrigin.get(kernel.origin()));
    return build.source(title, kernel, variant, macroScope(datasetMib));
  }

  private Scope macroScope(int datasetMib) {
    BigInteger target = Objects.requireNonNullElse(result.layout().fixedTarget(), BigInteger.ZERO);
    return hash.datasetScope(datasetMib).with(COUNT, maxBatch).with(TARGET, target);
  }

  private Recipe readRecipe() {
    List<Recipe.SetupKernel> setup = lane.itemsOf("setup").stream().map(this::setupKernel).toList();
    Map<Role, List<Invocation>> stages = new TreeMap<>();
    stages.put(Role.HONEST, stages(lane.get("hash"), Role.HONEST));
    for (Role shortcut : List.of(Role.INLINE, Role.PARTIAL)) {
      if (lane.has(shortcut.name())) {
        stages.put(shortcut, stages(lane.get(shortcut.name()), shortcut));
      }
    }
    // Any kernel may have fixed the batch, so the pipelines are made only now.
    Map<Role, Pipeline> hashes = new TreeMap<>();
    stages.forEach(
        (role, list) -> hashes.put(role, new Pipeline(list, batchIsFixed ? maxBatch : 0)));
    boolean aligned = lane.find("aligned_launches").map(Field::bool).orElse(false);
    Recipe read =
        new Recipe(
            hash.datasetMib > 0 ? MemoryKind.SHARED_DATASET : MemoryKind.UNSIZED,
            aligned ? Recipe.Batching.ALIGNED : Recipe.Batching.WHOLE_WARPS,
            allBuffers().toList(),
            setup,
            null,
            hashes,
            result.layout(),
            batchIsFixed ? maxBatch : minBatch,
            maxBatch,
            Set.of());
    hashes.values().forEach(kernels -> requireInputsAndOutputs(read, kernels));
    if (lane.has("partial") && !read.readsAStoredPart(read.hash(Role.PARTIAL))) {
      throw lane.get("partial")
          .invalid("a kernel that takes a buffer such as {\"part_of\": \"dataset\"}");
    }
    return read;
  }

  private void requireInputsAndOutputs(Recipe read, Pipeline kernels) {
    Set<Variable> variables = new HashSet<>();
    Set<String> bufferNames = new HashSet<>();
    for (Invocation stage : kernels.stages()) {
      variables.addAll(read.variables(stage));
      bufferNames.addAll(stage.buffers());
    }
    requireGiven(kernels, variables.contains(NONCE), "nonce");
    requireGiven(kernels, variables.contains(TARGET) || !read.result().needsATarget(), "target");
    for (String name : result.bufferNames()) {
      requireGiven(kernels, bufferNames.contains(name), "buffer " + name);
    }
  }

  private static void requireGiven(Pipeline kernels, boolean given, String what) {
    if (!given) {
      throw new BadInputException(
          "%s never gives the kernel the %s. Add it; docs/custom.md shows how.",
          kernels.last().origin(), what);
    }
  }

  /** The lane's macros that are plain numbers can be tuned. */
  private Shape readShape(String name, Recipe declared) {
    Map<String, Integer> tunable = new TreeMap<>();
    for (Map.Entry<String, Field> macro : lane.membersOf("defines").entrySet()) {
      if (macro.getValue().node().isInt()) {
        tunable.put(macro.getKey(), macro.getValue().node().intValue());
      }
    }
    int groupSize =
        lane.has("group_size")
            ? constants.number(lane.get("group_size"), 1, Shape.MAX_SIZE)
            : (int) declared.honest().last().geometry().groupThreads(Scope.of(""));
    int nonces = constants.number(lane.get("nonces_per_thread", 1), 1, Shape.MAX_SIZE);
    Feature feature = cuda ? Feature.CUDA : Feature.OPENCL;
    Shape plain = Shape.untuned(name, feature, groupSize, nonces, tunable);
    return ShapeReader.withTuning(plain, lane, List.of());
  }

  private Recipe.SetupKernel setupKernel(Field kernel) {
    ManifestSchema.checkFields(kernel, "/$defs/setup/items");
    List<String> usable = new ArrayList<>();
    for (Storage buffer : buffers) {
      boolean lasts =
          !buffer.followsTheBatch()
              && buffer
                  .variables()
                  .noneMatch(Set.of(NONCE, TARGET, GROUP_SIZE, NONCES_PER_THREAD)::contains);
      if (lasts && isUsableBy(Role.FILL, buffer)) {
        usable.add(buffer.name());
      }
    }
    ValueReader values = sizes.withSizesOf(buffers);
    ValueReader ofASlice = values.with(FIRST, COUNT, GROUP_SIZE);
    Geometry threads = geometry(kernel, "count", constants.with(GROUP_SIZE), ofASlice);
    Invocation invocation = invocation(kernel, ofASlice, usable, threads);
    Expression items = values.expression(kernel.get("items"));
    return new Recipe.SetupKernel("buffers with " + invocation.entry(), invocation, items);
  }

  /** Reads the kernels that compute the hash in one role, in the order of their launches. */
  private List<Invocation> stages(Field list, Role role) {
    ValueReader values = role.equals(Role.PARTIAL) ? sizes.with(STORED_PPM) : sizes;
    values =
        values.with(NONCE, COUNT, TARGET, LOOP, GROUP_SIZE, NONCES_PER_THREAD).withSizesOf(buffers);
    ValueReader settings = constants.with(GROUP_SIZE, NONCES_PER_THREAD);
    List<String> usable = new ArrayList<>(result.bufferNames());
    buffers.stream().filter(each -> isUsableBy(role, each)).map(Storage::name).forEach(usable::add);
    List<Invocation> stages = new ArrayList<>();
    for (Field kernel : list.oneOrMore(Field.MAX_ENTRIES)) {
      ManifestSchema.checkFields(kernel, "/$defs/stage");
      kernel.require(
          !kernel.has("threads") || !kernel.has("threads_per_nonce"),
          "a kernel with threads or threads_per_nonce, not both");
      Field perNonce = kernel.inheriting(lane).get("threads_per_nonce", 1);
      int factor = constants.number(perNonce, 1, MOST_THREADS_PER_NONCE);
      String threads = Geometry.USUAL.threads().getFirst().text() + " * " + factor;
      if (kernel.has("nonces_per_thread")) {
        threads =
            threads.replace(NONCES_PER_THREAD.identifier(), String.valueOf(ownNonces(kernel)));
      }
      ValueReader own = withOwnNonces(values, kernel);
      Geometry geometry = geometry(kernel, threads, withOwnNonces(settings, kernel), own);
      stages.add(invocation(kernel, own, usable, geometry));
    }
    return List.copyOf(stages);
  }

  /**
   * If the kernel sets nonces_per_thread itself, returns a reader in which that name always has the
   * kernel's value. Neither the lane's setting nor the tuner then changes it.
   */
  private ValueReader withOwnNonces(ValueReader values, Field kernel) {
    return kernel.has("nonces_per_thread")
        ? values.withFixed(NONCES_PER_THREAD, ownNonces(kernel))
        : values;
  }

  private int ownNonces(Field kernel) {
    return constants.number(kernel.get("nonces_per_thread"), 1, Shape.MAX_SIZE);
  }

  /**
   * Only a set-up kernel gets a buffer that holds {@code first}. Only the partial kernel gets a
   * stored part of a buffer, and it never gets the whole buffer.
   */
  private boolean isUsableBy(Role role, Storage buffer) {
    if (!role.equals(Role.FILL) && buffer.variables().anyMatch(FIRST::equals)) {
      return false;
    }
    return role.equals(Role.PARTIAL)
        ? buffers.stream().noneMatch(other -> other.content().equals(new Storage.StartOf(buffer)))
        : !buffer.isStoredPart();
  }

  /**
   * Reads how a kernel's threads are laid out. The number of threads may depend on the tunable
   * {@code settings}, and an offset on all the {@code values} that an argument may use.
   */
  private Geometry geometry(
      Field kernel, String usualThreads, ValueReader settings, ValueReader values) {
    List<Expression> threads =
        kernel.has("threads")
            ? settings.with(COUNT).axes(kernel.get("threads"))
            : List.of(Expression.of(usualThreads));
    List<Expression> group;
    if (kernel.has("group_size")) {
      group = (lane.has("group_size") ? settings : constants).axes(kernel.get("group_size"));
    } else {
      String origin = lane.get("group_size").origin();
      group = List.of(Expression.parse(origin, "group_size", settings.names()));
    }
    List<Expression> offset = values.axes(kernel.get("global_offset", 0));
    return new Geometry(
        threads,
        padded(group, threads.size(), kernel.get("group_size", 1), 1),
        padded(offset, threads.size(), kernel.get("global_offset", 0), 0),
        kernel.find("shared_bytes").map(values::expression).orElse(null));
  }

  private static List<Expression> padded(
      List<Expression> axes, int length, Field field, int filler) {
    field.require(axes.size() <= length, "a list no longer than that in threads");
    List<Expression> all = new ArrayList<>(axes);
    all.addAll(Collections.nCopies(length - axes.size(), Expression.of(filler)));
    return all;
  }

  private Invocation invocation(
      Field kernel, ValueReader values, List<String> usable, Geometry threads) {
    Field entry = kernel.get("entry");
    String entryName = constants.expand(entry);
    entry.require(
        entryName.matches("[A-Za-z_][\\w$:]*" + (cuda ? "(\\s*<[\\w :,<>*+-]*>)?" : "")),
        "a kernel's name"
            + (cuda ? ": plain, with its namespace or template arguments, or mangled" : ""));
    for (String name : cuda ? OPENCL_ONLY : CUDA_ONLY) {
      if (kernel.has(name)) {
        throw notOnThisLane(kernel.get(name));
      }
    }
    List<Operand> arguments = new ArrayList<>();
    for (Field argument :
        (lane.has("arguments") ? kernel.inheriting(lane) : kernel)
            .get("arguments")
            .items(0, Field.MAX_ENTRIES)) {
      arguments.add(operand(argument, values, usable));
    }
    Map<String, Operand> symbols = new LinkedHashMap<>();
    for (Map.Entry<String, Field> symbol : kernel.membersOf("symbols").entrySet()) {
      symbols.put(Text.oneLine(symbol.getKey()), operand(symbol.getValue(), values, usable));
    }
    int repeat = constants.number(kernel.get("repeat", 1), 1, MOST_REPEATS);
    List<String> cleared = kernel.itemsOf("clear").stream().map(this::bufferToClear).toList();
    Set<Variable> compiledIn = readBuild(kernel).compiledIn();
    return new Invocation(
        kernel.origin(), entryName, arguments, symbols, threads, repeat, cleared, compiledIn, null);
  }

  private String bufferToClear(Field name) {
    Set<Storage.Content> zeros = Set.of(new Storage.Zeroed(), new Storage.Cleared(0));
    Stream<Storage> clearable = allBuffers().filter(buffer -> zeros.contains(buffer.content()));
    return ValueReader.bufferName(name, clearable.map(Storage::name).toList());
  }

  private Stream<Storage> allBuffers() {
    return Stream.concat(buffers.stream(), result.buffers().stream());
  }

  private Operand operand(Field field, ValueReader values, List<String> usable) {
    if (cuda && field.has("local")) {
      throw notOnThisLane(field);
    }
    return values.operand(field, usable);
  }

  private BenchException notOnThisLane(Field field) {
    return field.error(
        "does not exist on the %s lane. Give that lane a kernel entry of its own, without it.",
        lane.path());
  }

  private KernelBuild readBuild(Field kernel) {
    Field sources = (kernel.has("sources") ? kernel : lane).get("sources");
    List<Field> includes = kernel.inheriting(lane).itemsOf("includes");
    // Kernels that share their files read them once, so they count once against the size limit.
    List<Object> key = List.of(sources.node(), includes.stream().map(Field::node).toList());
    SourceTree tree =
        trees.computeIfAbsent(key, _ -> KernelBuild.readTree(sources, includes, contents));
    ValueReader values =
        withOwnNonces(sizes.with(COUNT, GROUP_SIZE, NONCES_PER_THREAD), kernel)
            .withSizesOf(buffers);
    boolean knowsTarget = result.layout().fixedTarget() != null;
    KernelBuild build =
        new KernelBuild(kernel, lane, tree, knowsTarget ? values.with(TARGET) : values);
    if (build.compiledIn().contains(COUNT)) {
      if (!maxBatchIsGiven) {
        throw kernel.error(
            "has count in a macro of its own or of the lane, so all its launches must be of one"
                + " size. Give that number of nonces, as in \"batch\": 256.");
      }
      batchIsFixed = true;
    }
    buildByOrigin.put(kernel.origin(), build);
    return build;
  }
}
