package gpubench.family;

import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Geometry;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The recipe of a hash that fills its own memory, which has three kernels. One starts the hash, one
 * mixes its memory in {@code loops} passes of {@code steps} steps each, and one finishes it.
 *
 * @param others further buffers, which only the mixing kernel takes
 * @param size the argument that tells the kernels how large a hash is
 */
public record OwnMemoryRecipe(
    Expression bytesEach,
    List<Storage> others,
    Value size,
    Expression startThreads,
    Expression mixThreads,
    int loops,
    Expression steps) {

  public Recipe recipe() {
    Storage memory = Storage.inParts(Recipe.HASH_MEMORY, bytesEach.times(Expression.of("count")));
    List<Operand> shared = new ArrayList<>(memory.everyPart());
    shared.addAll(List.of(new Value.Numeric(bytesEach, Long.BYTES, Order.LITTLE), size));
    Value header = new Value.Header(0, Algorithm.HEADER_BYTES, Order.BIG);
    List<Operand> job = List.of(header, Value.u64("nonce"));
    List<Operand> buffers = others.stream().map(Storage::name).map(Operand::buffer).toList();
    List<Operand> slice =
        List.of(Value.u32("loop"), Value.u32("first_step"), Value.u32("end_step"));
    List<Operand> result = List.of(Operand.buffer(ResultLayout.BUFFER));
    List<Operand> place = List.of(Value.u32("first_place"));
    Invocation start = Invocation.of("start_hashes", List.of(shared, job));
    Invocation mix = Invocation.of("mix_memory", List.of(shared, buffers, slice));
    Invocation finish = Invocation.of("finish_hashes", List.of(result, shared, place));
    return new Recipe(
        MemoryKind.PER_HASH,
        Recipe.Batching.ROUNDS,
        Stream.concat(Stream.of(memory), others.stream()).toList(),
        List.of(),
        null,
        Map.of(
            Role.HONEST,
            Pipeline.of(
                start.on(Geometry.line(startThreads)),
                mix.on(Geometry.line(mixThreads)).inSteps(loops, steps),
                finish.on(Geometry.line(Expression.of("count"))))),
        new ResultLayout.Digest(32, 32, Order.BIG),
        1,
        Recipe.MAX_BATCH,
        Set.of(Guarantee.KNOWN_ARGUMENTS, Guarantee.STOPS_AT_COUNT, Guarantee.CLEAN_SETUP));
  }
}
