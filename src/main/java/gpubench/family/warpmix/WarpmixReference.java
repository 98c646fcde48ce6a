package gpubench.family.warpmix;

import gpubench.pack.algorithm.Reference;
import gpubench.system.Words;
import gpubench.text.Text;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Warpmix on the CPU, written to be read beside docs/warpmix.md. */
final class WarpmixReference implements Reference {
  private static final int WORDS_PER_MIB = 262144;
  private static final int PASSES = 8;

  private final List<Instruction> program;
  private final Dataset dataset;

  /** Builds the cache table, which takes about a second for each 256 MiB. */
  WarpmixReference(Warpmix parameters) {
    this(
        parameters.programSeed(),
        parameters.hasCache()
            ? new Dataset.MemoryHard(parameters)
            : new Dataset.ClosedForm(parameters));
  }

  private WarpmixReference(String programSeed, Dataset dataset) {
    program = ProgramGenerator.generate(programSeed);
    this.dataset = dataset;
  }

  WarpmixReference withProgram(String programSeed) {
    return new WarpmixReference(programSeed, dataset);
  }

  @Override
  public IntBuffer cache() {
    return dataset.cache();
  }

  @Override
  public int[] item(int index) {
    return dataset.item(index);
  }

  // A thread's hash depends on its whole warp.
  @Override
  public int hashedTogether() {
    return WARP;
  }

  @Override
  public List<String> hashes(String header, long firstNonce, int count, int datasetMib) {
    return hashWarp(Words.ofHex(header), firstNonce & -WARP, datasetMib).stream()
        .skip(firstNonce & (WARP - 1))
        .limit(count)
        .map(Text::hex)
        .toList();
  }

  private List<Long> hashWarp(int[] header, long firstNonce, int datasetMib) {
    int[][] registers = new int[WARP][];
    Arrays.setAll(registers, thread -> Arrays.copyOf(absorb(header, firstNonce + thread, 2), 8));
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
        .mapToObj(thread -> absorb(registers[thread], firstNonce + thread, 3))
        .map(y -> ((long) y[1] << 32) | Integer.toUnsignedLong(y[0]))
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
      case LOAD -> d ^ dataset.word(Words.mulhi(s, datasetWords));
    };
  }
}
