package gpubench.family.custom;

import static java.util.Objects.requireNonNull;

import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.device.Source;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Shape;
import gpubench.pack.ShapeReader;
import gpubench.pack.recipe.Geometry;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Variable;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads how one lane's kernels are built and driven. */
final class LaneReader {
  private static final List<String> KERNEL_FIELDS =
      List.of(
          "entry",
          "arguments",
          "symbols",
          "threads",
          "group_size",
          "global_offset",
          "shared_bytes");
  private static final Set<Variable> OF_A_JOB =
      Set.of(Variable.NONCE, Variable.COUNT, Variable.TARGET);
  private static final int MOST_REPEATS = 1 << 16;

  final Recipe recipe;
  final Shape shape;
  final int largestMib;

  private final LaneFields fields;
  private final HashDescription described;
  private final PackContents contents;
  private final ResultLayoutReader result;
  private final ValueReader sizes;
  private final GeometryReader geometry;
  private final List<Storage> buffers = new ArrayList<>();
  private final Map<List<Object>, SourceTree> trees = new HashMap<>();
  private final Map<String, KernelBuild> buildByOrigin = new HashMap<>();
  private BatchBounds bounds;

  LaneReader(LaneFields fields, HashDescription described, PackContents contents) {
    this.fields = fields;
    this.described = described;
    this.contents = contents;
    bounds = BatchBounds.read(fields, described.constants());
    result = ResultLayoutReader.read(fields, described, bounds.most());
    sizes =
        described
            .constants()
            .with(described.sizes())
            .withLengths(described.vectors().headerBytes(), result.result().hashBytes());
    geometry = new GeometryReader(fields, described.constants());
    fields
        .find("buffers")
        .ifPresent(
            field -> buffers.addAll(new BufferReader(described, contents, sizes).read(field)));
    Recipe declared = readRecipe();
    shape = shape(declared);
    SizeLimit limit = new SizeLimit(described, declared, shape, bounds.mostIsGiven());
    recipe = limit.recipe();
    largestMib = limit.largestMib();
    // A macro that cannot be worked out should show now, and not at the compile.
    Stream.concat(
            recipe.fillKernels().stream(),
            recipe.hashes().values().stream().flatMap(hash -> hash.stages().stream()))
        .forEach(kernel -> source("", kernel, shape, described.datasetMib()));
  }

  Source source(String title, Invocation kernel, Shape variant, int datasetMib) {
    Scope scope =
        described
            .at(datasetMib)
            .with(Variable.COUNT, bounds.most())
            .with(Variable.TARGET, fixedTarget().orElse(BigInteger.ZERO));
    return requireNonNull(buildByOrigin.get(kernel.origin())).source(title, kernel, variant, scope);
  }

  private Recipe readRecipe() {
    List<Recipe.SetupKernel> setup = fields.list("setup").stream().map(this::setupKernel).toList();
    Map<Role, List<Invocation>> stages = new TreeMap<>();
    stages.put(Role.HONEST, stages(fields.get("hash"), Role.HONEST));
    for (Role shortcut : List.of(Role.INLINE, Role.PARTIAL)) {
      fields
          .find(shortcut.name())
          .ifPresent(field -> stages.put(shortcut, stages(field, shortcut)));
    }
    Map<Role, Pipeline> hashes = new TreeMap<>();
    stages.forEach(
        (role, kernels) ->
            hashes.put(role, new Pipeline(kernels, bounds.fixed() ? bounds.most() : 0)));

    Recipe read =
        new Recipe(
            described.datasetMib() > 0 ? MemoryKind.SHARED_DATASET : MemoryKind.UNSIZED,
            Recipe.Batching.WHOLE_WARPS,
            Stream.concat(buffers.stream(), result.buffers().stream()).toList(),
            setup,
            null,
            hashes,
            result.result(),
            bounds.least(),
            bounds.most(),
            Set.of());
    hashes.values().forEach(hash -> requireWholeJob(read, hash));
    fields
        .find("partial")
        .ifPresent(
            field ->
                field.require(
                    !read.storedParts(read.hash(Role.PARTIAL)).isEmpty(),
                    "a kernel that takes a buffer such as {\"part_of\": \"dataset\"}"));
    return read;
  }

  private Shape shape(Recipe declared) {
    Map<String, Integer> tunable = new TreeMap<>();
    fields
        .find("defines")
        .map(ShapeReader::macros)
        .orElse(Map.of())
        .forEach(
            (macro, value) -> {
              if (value.node().isInt()) {
                tunable.put(macro, value.node().intValue());
              }
            });
    ValueReader constants = described.constants();
    Shape plain =
        Shape.untuned(
            Text.word(fields.lane()),
            fields.lane() == Lane.Name.CUDA ? Feature.CUDA : Feature.OPENCL,
            fields
                .find("group_size")
                .map(field -> constants.number(field, 1, Shape.MAX_SIZE))
                .orElseGet(
                    () -> (int) declared.honest().last().geometry().groupThreads(Scope.of(""))),
            fields
                .find("nonces_per_thread")
                .map(field -> constants.number(field, 1, Shape.MAX_SIZE))
                .orElse(1),
            tunable);
    return ShapeReader.withTuning(plain, fields::find, List.of());
  }

  private Recipe.SetupKernel setupKernel(Field field) {
    field.allowing(kernelFieldsAnd("items"));
    List<String> lasting =
        buffers.stream()
            .filter(
                buffer ->
                    buffer.variables().noneMatch(OF_A_JOB::contains)
                        && isUsableBy(Role.FILL, buffer))
            .map(Storage::name)
            .toList();
    ValueReader values = sizes.withSizesOf(buffers);
    ValueReader ofASlice = values.with(Variable.FIRST, Variable.COUNT, Variable.GROUP_SIZE);
    Invocation kernel = invocation(field, ofASlice, lasting, geometry.ofASetup(field, ofASlice));
    return new Recipe.SetupKernel(
        "buffers with " + kernel.entry(), kernel, values.expression(field.get("items")));
  }

  /** Only the partial kernel gets a stored part, and it never gets the whole. */
  private boolean isUsableBy(Role role, Storage buffer) {
    return role.equals(Role.PARTIAL)
        ? buffers.stream().noneMatch(other -> other.content().equals(new Storage.StartOf(buffer)))
        : !(buffer.content() instanceof Storage.StartOf);
  }

  private List<Invocation> stages(Field hash, Role role) {
    ValueReader values =
        (role.equals(Role.PARTIAL) ? sizes.with(Variable.STORED_PPM) : sizes)
            .with(
                Variable.NONCE,
                Variable.COUNT,
                Variable.TARGET,
                Variable.LOOP,
                Variable.GROUP_SIZE,
                Variable.NONCES_PER_THREAD)
            .withSizesOf(buffers);
    List<String> usable =
        Stream.concat(
                result.bufferNames().stream(),
                buffers.stream().filter(buffer -> isUsableBy(role, buffer)).map(Storage::name))
            .toList();
    return LaneFields.stages(hash).stream()
        .map(field -> field.allowing(kernelFieldsAnd("threads_per_nonce", "repeat", "clear")))
        .map(field -> invocation(field, values, usable, geometry.ofAHash(field, values)))
        .toList();
  }

  private Invocation invocation(
      Field field, ValueReader values, List<String> usable, Geometry threads) {
    boolean cuda = fields.lane() == Lane.Name.CUDA;
    Field entry = field.get("entry");
    String entryName = KernelBuild.expanded(entry, described.constants());
    entry.require(
        entryName.matches("[A-Za-z_][\\w$:]*" + (cuda ? "(\\s*<[\\w :,<>*+-]*>)?" : "")),
        cuda
            ? "a kernel's name: plain, with its namespace or template arguments, or mangled"
            : "a kernel's name");
    List<Field> arguments = field.get("arguments").items(0, PackContents.MAX_ENTRIES);
    Map<String, Field> symbolFields = field.find("symbols").map(Field::members).orElse(Map.of());
    (cuda
            ? Stream.concat(
                field.find("global_offset").stream(),
                Stream.concat(arguments.stream(), symbolFields.values().stream())
                    .filter(value -> value.has("local")))
            : Stream.of("symbols", "shared_bytes", "compiler")
                .flatMap(name -> field.find(name).stream()))
        .forEach(this::refuseOnThisLane);
    Map<String, Operand> symbols = new LinkedHashMap<>();
    symbolFields.forEach(
        (name, value) -> symbols.put(Text.oneLine(name), values.operand(value, usable)));
    List<String> clearable =
        Stream.concat(buffers.stream(), result.buffers().stream())
            .filter(
                buffer ->
                    buffer.content() instanceof Storage.Zeroed
                        || buffer.content().equals(new Storage.Cleared(0)))
            .map(Storage::name)
            .toList();
    return new Invocation(
        field.origin(),
        entryName,
        arguments.stream().map(argument -> values.operand(argument, usable)).toList(),
        symbols,
        threads,
        field
            .find("repeat")
            .map(times -> described.constants().number(times, 1, MOST_REPEATS))
            .orElse(1),
        field.find("clear").stream()
            .flatMap(names -> names.items(0, PackContents.MAX_ENTRIES).stream())
            .map(name -> ValueReader.bufferName(name, clearable))
            .toList(),
        build(field).compiledIn(),
        null);
  }

  private KernelBuild build(Field kernel) {
    ValueReader values =
        sizes
            .with(Variable.COUNT, Variable.GROUP_SIZE, Variable.NONCES_PER_THREAD)
            .withSizesOf(buffers);
    KernelBuild build =
        new KernelBuild(
            kernel,
            fields,
            fixedTarget().isPresent() ? values.with(Variable.TARGET) : values,
            (sources, includes) ->
                trees.computeIfAbsent(
                    List.of(sources.node(), includes.stream().map(Field::node).toList()),
                    _ -> new SourceTree(sources, includes, contents)));
    if (build.compiledIn().contains(Variable.COUNT)) {
      bounds = bounds.compiledInto(kernel.origin());
    }
    buildByOrigin.put(kernel.origin(), build);
    return build;
  }

  private Optional<BigInteger> fixedTarget() {
    return Optional.ofNullable(result.result().fixedTarget());
  }

  private void refuseOnThisLane(Field foreign) {
    throw new BadInputException(
        "%s does not exist on the %s lane. Give that lane a kernel entry of its own, without it.",
        foreign.origin(), Text.word(fields.lane()));
  }

  private void requireWholeJob(Recipe read, Pipeline hash) {
    Stream<String> variables =
        Stream.of(Variable.NONCE, Variable.TARGET)
            .limit(read.result().needsATarget() ? 2 : 1)
            .filter(
                variable ->
                    hash.stages().stream()
                        .noneMatch(stage -> read.variables(stage).contains(variable)))
            .map(variable -> "the " + variable.identifier());
    Stream<String> outputs =
        result.bufferNames().stream()
            .filter(
                name -> hash.stages().stream().noneMatch(stage -> stage.buffers().contains(name)))
            .map(name -> "the buffer " + name);
    Stream.concat(variables, outputs)
        .findFirst()
        .ifPresent(
            missing -> {
              throw new BadInputException(
                  "%s never gives the kernel %s. Add it; docs/custom.md shows how.",
                  hash.last().origin(), missing);
            });
  }

  private static List<String> kernelFieldsAnd(String... more) {
    return Stream.of(KERNEL_FIELDS, KernelBuild.FIELDS, List.of(more))
        .flatMap(List::stream)
        .toList();
  }
}
