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
  // The chains of one MiB, which is the smallest cache table.
  private static final int CHAINS_AT_ONCE = 256;
  // The last word of a ChaCha state says what the state is for.
  private static final int DOMAIN_CACHE = 0;
  private static final int DOMAIN_ITEM = 1;
  private static final int DOMAIN_START = 2;
  private static final int DOMAIN_FINISH = 3;

  private final List<Instruction> program;
  private final int[] key;
  // A closed-form dataset has an empty cache table.
  private final int[] cache;

  /** Builds the cache table, on every core. */
  WarpmixReference(Warpmix parameters) {
    int words = (int) (parameters.cacheBytes() / Integer.BYTES);
    this(
        parameters.programSeed(),
        parameters.key(),
        Heap.table(words, "the CPU reference's cache", "lower cache_mib"));
    int chains = words / ITEM_WORDS / LINES_PER_CHAIN;
    IntStream.range(0, chains / CHAINS_AT_ONCE)
        .parallel()
        .forEach(i -> fillChains(i * CHAINS_AT_ONCE));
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

  private void fillChains(int firstChain) {
    ChaCha input = new ChaCha(CHAINS_AT_ONCE);
    ChaCha line = new ChaCha(CHAINS_AT_ONCE);
    int[] chains = IntStream.range(firstChain, firstChain + CHAINS_AT_ONCE).toArray();
    for (int link = 0; link < LINES_PER_CHAIN; link++) {
      input.reset(key, DOMAIN_CACHE);
      System.arraycopy(chains, 0, input.words[12], 0, CHAINS_AT_ONCE);
      Arrays.fill(input.words[13], link);
      input.xor(line);
      line.setToCoreOf(input, 6);
      storeLines(line, firstChain, link);
    }
  }

  private void storeLines(ChaCha line, int firstChain, int link) {
    for (int n = 0; n < CHAINS_AT_ONCE; n++) {
      line.copyTo(n, cache, ((firstChain + n) * LINES_PER_CHAIN + link) * ITEM_WORDS);
    }
  }

  @Override
  public int[] item(int index) {
    if (cache.length == 0) {
      return words(IntStream.range(0, ITEM_WORDS).map(i -> ITEM_WORDS * index + i).toArray());
    }
    int[] item = new int[ITEM_WORDS];
    items(new int[] {index}).copyTo(0, item, 0);
    return item;
  }

  /** Returns the dataset's words at those indices. A closed-form word is a formula of its index. */
  private int[] words(int[] indices) {
    int[] words = new int[indices.length];
    if (cache.length == 0) {
      Arrays.setAll(words, n -> Words.scramble(Words.scramble(indices[n] ^ key[0]) + key[1]));
    } else {
      ChaCha items = items(IntStream.of(indices).map(index -> index >>> 4).toArray());
      Arrays.setAll(words, n -> items.words[indices[n] & 15][n]);
    }
    return words;
  }

  /** A memory-hard item takes eight dependent reads of the cache table. */
  private ChaCha items(int[] indices) {
    ChaCha items = new ChaCha(indices.length);
    items.reset(key, DOMAIN_ITEM);
    items.words[12] = indices.clone();
    items.doubleRound();
    items.doubleRound();
    for (int read = 0; read < 8; read++) {
      xorLines(items, items.words[read].clone());
      items.doubleRound();
    }
    return items;
  }

  /** Goes word by word, so that the core waits for all the items' lines at once. */
  private void xorLines(ChaCha items, int[] choice) {
    for (int n = 0; n < choice.length; n++) {
      choice[n] = Words.mulhi(choice[n], cache.length / ITEM_WORDS) * ITEM_WORDS;
    }
    for (int i = 0; i < ITEM_WORDS; i++) {
      int[] word = items.words[i];
      for (int n = 0; n < word.length; n++) {
        word[n] ^= cache[choice[n] + i];
      }
    }
  }

  // A thread's hash depends on its whole warp.
  @Override
  public int hashedTogether() {
    return WARP;
  }

  @Override
  public List<String> hashes(String header, long firstNonce, int count, int datasetMib) {
    long start = firstNonce & -WARP;
    int[] headerWords = Words.ofHex(header);
    int[][] headers = new int[8][WARP];
    for (int i = 0; i < headers.length; i++) {
      Arrays.fill(headers[i], headerWords[i]);
    }
    // Register r of a thread is registers[r][thread].
    int[][] registers = Arrays.copyOf(absorb(headers, start, DOMAIN_START), 8);
    for (int pass = 0; pass < PASSES; pass++) {
      for (Instruction instruction : program) {
        registers[instruction.d()] = execute(instruction, registers, datasetMib * WORDS_PER_MIB);
      }
    }
    int[][] y = absorb(registers, start, DOMAIN_FINISH);
    return IntStream.range(0, WARP)
        .skip(firstNonce - start)
        .limit(count)
        .mapToObj(n -> Text.hex(((long) y[1][n] << 32) | Integer.toUnsignedLong(y[0][n])))
        .toList();
  }

  /** Hashes each thread's eight words of {@code keys} with its nonce. */
  private static int[][] absorb(int[][] keys, long start, int domain) {
    ChaCha input = new ChaCha(WARP);
    input.reset(new int[8], domain);
    System.arraycopy(keys, 0, input.words, 4, 8);
    Arrays.setAll(input.words[12], thread -> (int) start + thread);
    Arrays.fill(input.words[13], (int) (start >>> 32));
    ChaCha output = new ChaCha(WARP);
    output.setToCoreOf(input, 4);
    return output.words;
  }

  /** Returns the instruction's target register after it, for each thread of the warp. */
  private int[] execute(Instruction instruction, int[][] registers, int datasetWords) {
    int[] d = registers[instruction.d()];
    int[] s = registers[instruction.s()];
    int[] t = registers[instruction.t()];
    int[] loaded = new int[0];
    if (instruction.op() == Instruction.Op.LOAD) {
      int[] indices = new int[WARP];
      Arrays.setAll(indices, n -> Words.mulhi(s[n], datasetWords));
      loaded = words(indices);
    }
    int[] result = new int[WARP];
    for (int n = 0; n < WARP; n++) {
      result[n] =
          switch (instruction.op()) {
            case ADD -> d[n] + s[n] + instruction.imm();
            case SUB -> d[n] - s[n];
            case XROT -> Integer.rotateLeft(d[n] ^ s[n], instruction.k());
            case MAD -> d[n] + s[n] * t[n];
            case MULHI -> d[n] ^ Words.mulhi(s[n], t[n]);
            case MUL -> d[n] * (s[n] | 1);
            case ROTR -> Integer.rotateRight(d[n], s[n]);
            case SHFL -> d[n] ^ s[n ^ instruction.k()];
            case LOAD -> d[n] ^ loaded[n];
          };
    }
    return result;
  }
}
