package gpubench.family.toy;

import gpubench.pack.BuiltInFamily;
import gpubench.pack.Parameter;
import gpubench.pack.ParameterValues;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Storage;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** A hash unlike the built-in ones: two kernels, memory of its own, and a third role. */
public final class ToyFamily extends BuiltInFamily {
  public static final Role PRIVATE = new Role("private");

  private static final Parameter<Integer> WORDS =
      Parameter.number("words", "the words that a hash fills", 1, 64).byDefault(16);

  public ToyFamily() {
    super("toy", List.of("toy", "common"), WORDS);
  }

  @Override
  public List<String> builtInPacks() {
    return List.of();
  }

  @Override
  protected BuiltInAlgorithm algorithm(ParameterValues values) {
    return new Toy(values.get(WORDS));
  }

  private record Toy(int words) implements BuiltInAlgorithm, Reference {
    private static final long FACTOR = 6364136223846793005L;

    @Override
    public String summary() {
      return identity();
    }

    @Override
    public String identity() {
      return "toy " + words;
    }

    @Override
    public int hashBytes() {
      return Long.BYTES;
    }

    @Override
    public Reads reads() {
      return new Reads(words, Long.BYTES);
    }

    @Override
    public Reference newReference() {
      return this;
    }

    @Override
    public Map<String, String> generatedSource() {
      return Map.of("words.h", "#define WORDS " + words + "\n");
    }

    @Override
    public Recipe recipe() {
      Operand result = Operand.buffer(ResultLayout.BUFFER);
      Operand pads = Operand.buffer("pads");
      Operand seed = new Value.Header(0, Long.BYTES, Order.LITTLE);
      Operand nonce = Value.u64("nonce");
      return Recipe.withEveryGuarantee(
          MemoryKind.UNSIZED,
          List.of(Storage.zeroed("pads", "count * 8 * " + words)),
          List.of(),
          null,
          Map.of(
              Role.HONEST,
              Pipeline.of(
                  Invocation.of("fill_pads", List.of(pads, seed, nonce)),
                  Invocation.of("walk_pads", List.of(result, pads))),
              PRIVATE,
              Pipeline.of(Invocation.of("fill_and_walk", List.of(result, seed, nonce)))),
          new ResultLayout.Digest(Long.BYTES, Long.BYTES, Order.LITTLE));
    }

    @Override
    public List<String> hashes(String header, long firstNonce, int count, int datasetMib) {
      long seed = Long.parseUnsignedLong(header.substring(0, 16), 16);
      return LongStream.range(0, count)
          .mapToObj(i -> Text.hex(hash(seed ^ (firstNonce + i))))
          .toList();
    }

    private long hash(long start) {
      long[] pad = LongStream.iterate(start, x -> x * FACTOR + 1).skip(1).limit(words).toArray();
      long x = 0;
      for (int i = 0; i < words; i++) {
        x = x * FACTOR + pad[(int) ((x >>> 32) % words)];
      }
      return x;
    }
  }
}
