package gpubench.warpmix;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** The hash on the CPU, written for plainness. Everything a device computes is judged by it. */
public final class Reference {
  /** Nonces in a warp. */
  public static final int WARP = 32;

  /** Dataset words that one hash reads, each at an address that the one before decides. */
  public static final int READS_PER_HASH = 128;

  private static final int PASSES = 8;

  private final List<Instruction> program;
  private final Dataset dataset;

  /** Builds the cache, which takes about a second for each 256 MiB. */
  public Reference(Parameters parameters) {
    program = ProgramGenerator.generate(parameters.programSeed());
    dataset =
        parameters.hasCache()
            ? new MemoryHardDataset(parameters)
            : new ClosedFormDataset(parameters);
  }

  /** The cache's words; empty for a closed-form dataset. */
  public IntBuffer cache() {
    return dataset.cache();
  }

  /** The index is unsigned. */
  public int datasetWord(int index) {
    return dataset.word(index);
  }

  /** The hashes of the warp that starts at {@code firstNonce}, a multiple of 32. */
  public List<Long> hashWarp(String headerHex, long firstNonce, int datasetMib) {
    int[] header = Words.of(HexFormat.of().parseHex(headerHex));
    int[][] registers = new int[WARP][];
    Arrays.setAll(registers, lane -> Arrays.copyOf(absorb(header, firstNonce + lane, 2), 8));
    for (int pass = 0; pass < PASSES; pass++) {
      for (Instruction instruction : program) {
        // In place is safe: a shuffle never writes the register that it reads.
        for (int lane = 0; lane < WARP; lane++) {
          registers[lane][instruction.d()] =
              execute(instruction, registers, lane, Parameters.datasetWords(datasetMib));
        }
      }
    }
    return IntStream.range(0, WARP)
        .mapToObj(lane -> absorb(registers[lane], firstNonce + lane, 3))
        .map(y -> ((long) y[1] << 32) | Integer.toUnsignedLong(y[0]))
        .toList();
  }

  private static int[] absorb(int[] key, long nonce, int domain) {
    return ChaCha.core(ChaCha.state(key, (int) nonce, (int) (nonce >>> 32), 0, domain), 4);
  }

  private int execute(Instruction instruction, int[][] registers, int lane, int datasetWords) {
    int d = registers[lane][instruction.d()];
    int s = registers[lane][instruction.s()];
    int t = registers[lane][instruction.t()];
    return switch (instruction.op()) {
      case ADD -> d + s + instruction.imm();
      case SUB -> d - s;
      case XROT -> Integer.rotateLeft(d ^ s, instruction.k());
      case MAD -> d + s * t;
      case MULHI -> d ^ Words.mulhi(s, t);
      case MUL -> d * (s | 1);
      case ROTR -> Integer.rotateRight(d, s);
      case SHFL -> d ^ registers[lane ^ instruction.k()][instruction.s()];
      case LOAD -> d ^ dataset.word(Words.mulhi(s, datasetWords));
    };
  }
}
