package gpubench.family.custom;

import gpubench.Failure;
import gpubench.device.Lane;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.Shape;
import gpubench.recipe.Expression;
import gpubench.recipe.Invocation;
import gpubench.recipe.Memory;
import gpubench.recipe.Operand;
import gpubench.recipe.Pipeline;
import gpubench.recipe.Recipe;
import gpubench.recipe.Result;
import gpubench.recipe.Role;
import gpubench.recipe.Storage;
import gpubench.recipe.Variable;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads how one lane's kernels are driven. */
final class RecipeReader {
  private static final List<String> LAUNCH_FIELDS =
      List.of("entry", "arguments", "symbols", "global_offset");
  private static final Set<Variable> OF_A_JOB =
      Set.of(Variable.NONCE, Variable.COUNT, Variable.TARGET);

  private final LaneFields fields;
  private final ResultLayoutReader result;
  private final ValueReader sizes;
  private final Memory memory;
  private final List<Storage> buffers = new ArrayList<>();

  RecipeReader(LaneFields fields, HashDescription described, PackContents contents) {
    this.fields = fields;
    result = ResultLayoutReader.read(fields, described);
    sizes =
        new ValueReader(
            Expression.names(described.sizes()),
            described.vectors().headerBytes(),
            result.result().hashBytes());
    fields
        .find("buffers")
        .ifPresent(
            field -> buffers.addAll(new BufferReader(described, contents, sizes).read(field)));
    boolean scratch =
        buffers.stream()
            .anyMatch(
                buffer ->
                    buffer.followsTheBatch() && buffer.contentVariables().findAny().isEmpty());
    memory =
        described.datasetMib() > 0
            ? Memory.SHARED_DATASET
            : scratch ? Memory.PER_HASH : Memory.NONE;
  }

  Recipe recipe() {
    List<Recipe.SetupKernel> setup = fields.list("setup").stream().map(this::setupKernel).toList();
    Map<Role, Pipeline> hashes = new TreeMap<>();
    hashes.put(Role.HONEST, hashKernel(fields.get("hash").allowing(LAUNCH_FIELDS)));
    fields
        .find("inline")
        .ifPresent(
            field ->
                hashes.put(Role.INLINE, hashKernel(field.allowing(launchFieldsAnd("defines")))));
    Recipe recipe =
        new Recipe(
            memory,
            Stream.concat(buffers.stream(), result.buffers().stream()).toList(),
            setup,
            null,
            hashes,
            result.result(),
            fields.minBatch(),
            fields.maxBatch(),
            Set.of());
    hashes.values().forEach(hash -> requireWholeJob(recipe, hash.last()));
    return recipe;
  }

  private Recipe.SetupKernel setupKernel(Field field) {
    field.allowing(launchFieldsAnd("items", "group_size"));
    List<String> lasting =
        buffers.stream()
            .filter(buffer -> buffer.variables().noneMatch(OF_A_JOB::contains))
            .map(Storage::name)
            .toList();
    ValueReader values = sizes.withSizesOf(buffers);
    int groupSize =
        field
            .find("group_size")
            .orElseGet(() -> fields.get("group_size"))
            .integer(1, Shape.MAX_SIZE);
    Invocation kernel =
        invocation(
            field,
            values.with(Variable.FIRST, Variable.COUNT, Variable.GROUP_SIZE),
            lasting,
            groupSize);
    return new Recipe.SetupKernel(
        "buffers with " + kernel.entry(), kernel, values.expression(field.get("items")));
  }

  private Pipeline hashKernel(Field field) {
    ValueReader values =
        sizes
            .with(
                Variable.NONCE,
                Variable.COUNT,
                Variable.TARGET,
                Variable.GROUP_SIZE,
                Variable.NONCES_PER_THREAD)
            .withSizesOf(buffers);
    return Pipeline.of(
        invocation(
            field,
            values,
            Stream.concat(result.bufferNames().stream(), buffers.stream().map(Storage::name))
                .toList(),
            0));
  }

  private Invocation invocation(
      Field field, ValueReader values, List<String> usable, int groupSize) {
    boolean cuda = fields.lane() == Lane.Name.CUDA;
    field
        .find(cuda ? "global_offset" : "symbols")
        .ifPresent(
            foreign -> {
              throw Failure.BAD_INPUT.error(
                  "%s does not exist on the %s lane. Give that lane a kernel entry of its own, and"
                      + " pass the value as an argument.",
                  foreign.origin(), Text.word(fields.lane()));
            });
    Field entry = field.get("entry");
    entry.require(
        entry.text().matches("[A-Za-z_][\\w$:]*"),
        "a kernel's name, plain, with its namespace, or mangled");
    Map<String, Operand> symbols = new LinkedHashMap<>();
    field
        .find("symbols")
        .ifPresent(
            all ->
                all.members()
                    .forEach(
                        (name, value) ->
                            symbols.put(Text.oneLine(name), values.operand(value, usable))));
    return new Invocation(
        field.origin(),
        entry.text(),
        field.get("arguments").items(0, PackContents.MAX_ENTRIES).stream()
            .map(argument -> values.operand(argument, usable))
            .toList(),
        symbols,
        field.find("global_offset").map(values::expression).orElse(Expression.of(0)),
        groupSize);
  }

  private void requireWholeJob(Recipe recipe, Invocation kernel) {
    Stream<String> variables =
        Stream.of(Variable.NONCE, Variable.TARGET)
            .limit(recipe.result() instanceof Result.Found ? 2 : 1)
            .filter(variable -> !recipe.variables(kernel).contains(variable))
            .map(variable -> "the " + variable.identifier());
    Stream<String> outputs =
        result.bufferNames().stream()
            .filter(name -> !kernel.buffers().contains(name))
            .map(name -> "the buffer " + name);
    Stream.concat(variables, outputs)
        .findFirst()
        .ifPresent(
            missing -> {
              throw Failure.BAD_INPUT.error(
                  "%s never gives the kernel %s. Add it; docs/custom.md shows how.",
                  kernel.origin(), missing);
            });
  }

  private static List<String> launchFieldsAnd(String... more) {
    return Stream.concat(LAUNCH_FIELDS.stream(), Stream.of(more)).toList();
  }
}
