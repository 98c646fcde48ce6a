package gpubench.family.kawpow;

import gpubench.family.ethash.EpochAlgorithm;
import gpubench.family.ethash.Keccak;
import gpubench.family.ethash.LightReference;
import gpubench.system.Words;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** KawPow on the CPU, written for plainness. */
final class KawpowReference extends LightReference {
  private static final int LANES = 16;
  private static final int ITEMS_PER_ENTRY = 4;
  // The first letter really is lower case.
  private static final int[] PAD = "rAVENCOINKAWPOW".chars().toArray();

  private final List<Operation> program;
  private final int[] l1;

  KawpowReference(Kawpow algorithm) {
    super(algorithm);
    program = algorithm.program();
    l1 = items(0, Kawpow.L1_WORDS / ITEM_WORDS);
  }

  @Override
  protected int[] hash(int[] headerAndNonce, int pages) {
    int[] seed = Arrays.copyOf(Keccak.f800(Words.joined(headerAndNonce, PAD)), 8);
    int[][] registers = new int[LANES][];
    Arrays.setAll(
        registers,
        thread ->
            IntStream.generate(Kiss99.seeded(seed[0], seed[1], thread, thread)::next)
                .limit(KawpowProgram.REGISTERS)
                .toArray());
    for (int round = 0; round < EpochAlgorithm.READS_PER_HASH; round++) {
      int[] entry =
          items(
              ITEMS_PER_ENTRY * Integer.remainderUnsigned(registers[round % LANES][0], pages / 2),
              ITEMS_PER_ENTRY);
      for (int thread = 0; thread < LANES; thread++) {
        run(registers[thread], entry, KawpowProgram.LOADS * ((thread ^ round) % LANES));
      }
    }
    int[] digest =
        IntStream.range(0, 8)
            .map(k -> Kiss99.fold(Kiss99.fold(registers[k]), Kiss99.fold(registers[k + 8])))
            .toArray();
    return Words.joined(
        Arrays.copyOf(Keccak.f800(Words.joined(seed, digest, Arrays.copyOf(PAD, 9))), 8), digest);
  }

  private void run(int[] registers, int[] entry, int firstWord) {
    for (Operation operation : program) {
      int input =
          switch (operation.input()) {
            case Operation.FromL1 read -> l1[registers[read.address()] & (Kawpow.L1_WORDS - 1)];
            case Operation.Calculated math ->
                math.function().apply(registers[math.a()], registers[math.b()]);
            case Operation.Loaded load -> entry[firstWord + load.word()];
          };
      registers[operation.target()] = operation.merge(registers[operation.target()], input);
    }
  }
}
