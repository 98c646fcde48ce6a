package gpubench.family.warpmix;

import gpubench.family.warpmix.ProgramGenerator.Instruction;
import gpubench.pack.algorithm.Reference;
import gpubench.system.Words;
import gpubench.system.error.Heap;
import gpubench.text.Text;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Warpmix on the CPU, written to be read beside docs/warpmix.md. It computes dataset words on
 * demand, so the host never holds a dataset. Indices are unsigned.
 */
final class WarpmixReference implements Reference {
  private static final int WORDS_PER_MIB = 262144;
  private static final int PASSES = 8;
  private static final int LINES_PER_CHAIN = 64;

  private final List<Instruction> program;
  private final int[] key;
  // A closed-form dataset has an empty cache table.
  private final int[] cache;

  /** Builds the cache table, which takes about a second for each 256 MiB. */
  WarpmixReference(Warpmix parameters) {
    int words = (int) (parameters.cacheBytes() / Integer.BYTES);
    this(
        parameters.programSeed(),
        parameters.key(),
        Heap.table(words, "the CPU reference's cache", "lower cache_mib"));
    IntStream.range(0, words / ITEM_WORDS / LINES_PER_CHAIN).parallel().forEach(this::fillChain);
  }

  private WarpmixReference(String programSeed, int[] key, int[] cache) {
    program = ProgramGenerator.generate(programSeed);
    this.key = key;
    this.cache = cache;
  }

  WarpmixReference withProgram(String programSeed) {
    return new WarpmixReference(programSeed, key, cache);
  }

  @Override
  public IntBuffer cache() {
    return IntBuffer.wrap(cache).asReadOnlyBuffer();
  }

  private void fillChain(int chain) {
    for (int link = 0; link < LINES_PER_CHAIN; link++) {
      int line = chain * LINES_PER_CHAIN + link;
      int[] x = ChaCha.state(key, chain, link, 0, 0);
      if (link > 0) {
        xorLine(x, line - 1);
      }
      System.arraycopy(ChaCha.core(x, 6), 0, cache, line * ITEM_WORDS, ITEM_WORDS);
    }
  }

  private void xorLine(int[] x, int line) {
    for (int i = 0; i < ITEM_WORDS; i++) {
      x[i] ^= cache[line * ITEM_WORDS + i];
    }
  }

  /** A memory-hard item takes eight dependent reads of the cache table. */
  @Override
  public int[] item(int index) {
    if (cache.length == 0) {
      return IntStream.range(0, ITEM_WORDS).map(i -> word(ITEM_WORDS * index + i)).toArray();
    }
    int[] x = ChaCha.state(key, index, 0, 0, 1);
    ChaCha.doubleRound(x);
    ChaCha.doubleRound(x);
    for (int r = 0; r < 8; r++) {
      xorLine(x, Words.mulhi(x[r], cache.length / ITEM_WORDS));
      ChaCha.doubleRound(x);
    }
    return x;
  }

  /** A closed-form word is a formula of its index. */
  private int word(int index) {
    return cache.length == 0
        ? Words.scramble(Words.scramble(index ^ key[0]) + key[1])
        : item(index >>> 4)[index & 15];
  }

  // A thread's hash depends on its whole warp.
  @Override
  public int hashedTogether() {
    return WARP;
  }

  @Override
  public List<String> hashes(String header, long firstNonce, int count, int datasetMib) {
    int[] headerWords = Words.ofHex(header);
    long start = firstNonce & -WARP;
    int[][] registers = new int[WARP][];
    Arrays.setAll(registers, thread -> Arrays.copyOf(absorb(headerWords, start + thread, 2), 8));
    for (int pass = 0; pass < PASSES; pass++) {
      for (Instruction instruction : program) {
        // Updating in place is safe, because a shuffle never writes the register that it reads.
        for (int thread = 0; thread < WARP; thread++) {
          registers[thread][instruction.d()] =
              execute(instruction, registers, thread, datasetMib * WORDS_PER_MIB);
        }
      }
    }
    return IntStream.range(0, WARP)
        .skip(firstNonce - start)
        .limit(count)
        .mapToObj(thread -> absorb(registers[thread], start + thread, 3))
        .map(y -> Text.hex(((long) y[1] << 32) | Integer.toUnsignedLong(y[0])))
        .toList();
  }

  private static int[] absorb(int[] key, long nonce, int domain) {
    return ChaCha.core(ChaCha.state(key, (int) nonce, (int) (nonce >>> 32), 0, domain), 4);
  }

  private int execute(Instruction instruction, int[][] registers, int thread, int datasetWords) {
    int d = registers[thread][instruction.d()];
    int s = registers[thread][instruction.s()];
    int t = registers[thread][instruction.t()];
    return switch (instruction.op()) {
      case ADD -> d + s + instruction.imm();
      case SUB -> d - s;
      case XROT -> Integer.rotateLeft(d ^ s, instruction.k());
      case MAD -> d + s * t;
      case MULHI -> d ^ Words.mulhi(s, t);
      case MUL -> d * (s | 1);
      case ROTR -> Integer.rotateRight(d, s);
      case SHFL -> d ^ registers[thread ^ instruction.k()][instruction.s()];
      case LOAD -> d ^ word(Words.mulhi(s, datasetWords));
    };
  }
}
