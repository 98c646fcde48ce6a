package gpubench.family.autolykos2;

import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.MemoryKind;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Autolykos v2 at one height. */
record Autolykos(int block, int datasetMib) implements BuiltInAlgorithm {
  /** Entry numbers then take 32 bits. */
  static final int MAX_MIB = 131071;

  static final int ENTRY_BYTES = 32;
  static final int SUMMED = 32;
  private static final int FIRST_GROWTH = 614_400;
  private static final int LAST_GROWTH = 4_198_400;
  private static final int BLOCKS_PER_GROWTH = 51_200;

  /** Returns the size that stands for the height's own table, which is seldom whole MiB. */
  static int properMib(int block) {
    return (int) Math.ceilDiv(properBytes(block), 1 << 20);
  }

  private static long properBytes(int block) {
    long entries = 1 << 26;
    for (int height = FIRST_GROWTH;
        height <= Math.min(block, LAST_GROWTH);
        height += BLOCKS_PER_GROWTH) {
      entries = entries / 100 * 105;
    }
    return entries * ENTRY_BYTES;
  }

  @Override
  public String summary() {
    return String.format(
        "autolykos2, block %s, table %s MiB%s",
        block, datasetMib, caveat(datasetMib).isPresent() ? " (resized)" : "");
  }

  @Override
  public int maxDatasetMib() {
    return MAX_MIB;
  }

  @Override
  public long datasetBytes(int mib) {
    return mib == properMib(block) ? properBytes(block) : (long) mib << 20;
  }

  @Override
  public int hashBytes() {
    return 32;
  }

  @Override
  public int mixBytes() {
    return 0;
  }

  @Override
  public Optional<String> caveat(int mib) {
    return Optional.of(
            "not Autolykos proper, whose table has " + properMib(block) + " MiB at this block")
        .filter(_ -> mib != properMib(block));
  }

  @Override
  public Reference newReference() {
    return new AutolykosReference(this);
  }

  @Override
  public String identity() {
    return "autolykos2 " + block;
  }

  @Override
  public Reads reads() {
    return new Reads(1 + SUMMED, ENTRY_BYTES);
  }

  /**
   * The table is built and checked in items of two entries, so it may hold one more than is read.
   */
  @Override
  public Recipe recipe() {
    Storage table = Storage.inParts(Recipe.DATASET, Expression.of("round_up(dataset_bytes, 64)"));
    Storage part = table.storedPart(Recipe.STORED);
    List<Operand> result = List.of(Operand.buffer(ResultLayout.BUFFER));
    List<Operand> height = List.of(Value.u32(String.valueOf(block)));
    List<Operand> first = List.of(Value.u32("first"));
    List<Operand> entries = Value.modulus("dataset_bytes / " + ENTRY_BYTES);
    List<Operand> job = List.of(new Value.Header(0, headerBytes(), Order.BIG), Value.u64("nonce"));
    return Recipe.withEveryGuarantee(
        MemoryKind.SHARED_DATASET,
        List.of(table, part),
        List.of(
            new Recipe.SetupKernel(
                Recipe.DATASET,
                Invocation.of("fill_dataset", List.of(table.everyPart(), height, first)),
                Expression.of("round_up(dataset_bytes, 64) / 64"))),
        Invocation.of("check_dataset", List.of(result, table.everyPart(), height, first)),
        Map.of(
            Role.HONEST,
            Pipeline.of(
                Invocation.of("hash_nonces", List.of(result, table.everyPart(), entries, job))),
            Role.INLINE,
            Pipeline.of(Invocation.of("hash_nonces", List.of(result, height, entries, job))),
            Role.PARTIAL,
            Pipeline.of(
                Invocation.of(
                    "hash_nonces",
                    List.of(
                        result,
                        part.everyPart(),
                        List.of(part.countOf(ENTRY_BYTES)),
                        height,
                        entries,
                        job)))),
        new ResultLayout.Digest(hashBytes(), hashBytes(), Order.BIG));
  }

  @Override
  public Map<String, String> generatedSource() {
    return Map.of();
  }
}
