package gpubench.pack.recipe;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The three kernels of a hash with memory of its own: one starts it, one takes its {@code steps}
 * {@code loops} times over, and one finishes it. {@code size} tells them how large the hash is, and
 * only the second takes the {@code others}.
 */
public record OwnMemoryRecipe(
    Expression bytesEach,
    List<Storage> others,
    Value size,
    Expression startThreads,
    Expression mixThreads,
    int loops,
    Expression steps) {
  /** The buffer that holds the memory of every hash in flight. */
  public static final String MEMORY = "memory of the hashes";

  public Recipe recipe() {
    Storage memory = Storage.inParts(MEMORY, bytesEach.times(Expression.of("count")));
    List<Operand> shared =
        Stream.concat(
                memory.everyPart().stream(),
                Stream.of(new Value.Numeric(bytesEach, Long.BYTES, Order.LITTLE), size))
            .toList();
    Invocation start =
        Invocation.of(
            "start_hashes",
            List.of(
                shared,
                List.of(
                    new Value.Header(0, Algorithm.HEADER_BYTES, Order.BIG), Value.u64("nonce"))));
    Invocation mix =
        Invocation.of(
            "mix_memory",
            List.of(
                shared,
                others.stream().map(Storage::name).map(Operand::buffer).toList(),
                List.of(Value.u32("loop"), Value.u32("first_step"), Value.u32("end_step"))));
    Invocation finish =
        Invocation.of(
            "finish_hashes",
            List.of(
                List.of(Operand.buffer(ResultLayout.BUFFER)),
                shared,
                List.of(Value.u32("first_place"))));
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
