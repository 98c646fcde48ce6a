package gpubench.family.kawpow;

import gpubench.family.ethash.EpochAlgorithm;
import gpubench.family.ethash.Keccak;
import gpubench.family.ethash.LightReference;
import gpubench.pack.BuiltInFamily;
import gpubench.pack.Parameter;
import gpubench.pack.ParameterValues;
import gpubench.pack.algorithm.Reference;
import gpubench.system.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * KawPow, Ravencoin's proof of work, at one block. It is a variant of ProgPoW: it reads Ethash's
 * kind of dataset, and mixes it with a random program that changes every period of three blocks.
 */
public record Kawpow(int block, int datasetMib) implements EpochAlgorithm {
  private static final int EPOCH_BLOCKS = 7500;
  private static final int PERIOD_BLOCKS = 3;
  // ProgPoW's "L1" is a copy of the dataset's first 16 KiB, which the program reads at random.
  private static final int L1_WORDS = 4096;
  private static final int REGISTERS = 32;
  private static final int LOADS = 4;
  private static final int L1_STEPS = 11;
  private static final int MATH_STEPS = 18;

  /** Declares KawPow's parameters. */
  public static final class Family extends BuiltInFamily {
    private static final Parameter<Integer> BLOCK = EpochAlgorithm.blockParameter(EPOCH_BLOCKS);

    public Family() {
      super("kawpow", List.of("kawpow", "ethash", "common"), BLOCK, DATASET_MIB);
    }

    @Override
    protected Kawpow algorithm(ParameterValues values) {
      int block = values.get(BLOCK);
      int properMib = new Epoch(block / EPOCH_BLOCKS).datasetMib();
      return new Kawpow(block, values.get(DATASET_MIB, properMib));
    }
  }

  @Override
  public String title() {
    return "KawPow";
  }

  @Override
  public Epoch epoch() {
    return new Epoch(block / EPOCH_BLOCKS);
  }

  @Override
  public String identity() {
    return "kawpow " + block / PERIOD_BLOCKS;
  }

  @Override
  public int parents() {
    return 512;
  }

  @Override
  public Reads reads() {
    return new Reads(READS_PER_HASH, 256);
  }

  @Override
  public Reference newReference() {
    return new CpuReference(this);
  }

  @Override
  public int prefixBytes() {
    return L1_WORDS * Integer.BYTES;
  }

  @Override
  public Map<String, String> generatedSource() {
    String program =
        program().stream().map(Operation::source).collect(Collectors.joining(" \\\n  "));
    String remark =
        "// The program of the period that holds pack.json's block. operations.h defines the"
            + " steps.";
    String text = remark + "\n\n#define PROGRAM \\\n  " + program + "\n";
    return Map.of("algorithm.h", algorithmHeader(), "program.h", text);
  }

  @Override
  public int programs() {
    return EPOCH_BLOCKS / PERIOD_BLOCKS;
  }

  // After the epoch's last period comes its first, since the next epoch has another dataset.
  @Override
  public Map<String, String> programAfter(int places) {
    int later = block - block % EPOCH_BLOCKS + (block + PERIOD_BLOCKS * places) % EPOCH_BLOCKS;
    return Map.of("block", String.valueOf(later));
  }

  /** Generates the period's program. The order of the random draws is part of the algorithm. */
  private List<Operation> program() {
    // The seed is the period's low and high word, twice.
    int period = block / PERIOD_BLOCKS;
    Kiss99 random = Kiss99.seeded(period, 0, period, 0);
    List<Integer> targets = new ArrayList<>(IntStream.range(0, REGISTERS).boxed().toList());
    List<Integer> addresses = new ArrayList<>(targets);
    for (int i = REGISTERS - 1; i > 0; i--) {
      Collections.swap(targets, i, random.below(i + 1));
      Collections.swap(addresses, i, random.below(i + 1));
    }
    List<Operation> program = new ArrayList<>();
    for (int i = 0; i < MATH_STEPS; i++) {
      if (i < L1_STEPS) {
        Operation.Input read = new Operation.FromL1(addresses.removeFirst());
        program.add(new Operation(read, targets.removeFirst(), random.next()));
      }
      int pair = random.below(REGISTERS * (REGISTERS - 1));
      int a = pair % REGISTERS;
      int b = pair / REGISTERS;
      Operation.Input input =
          new Operation.Calculated(Operation.Arithmetic.of(random.next()), a, b < a ? b : b + 1);
      program.add(new Operation(input, targets.removeFirst(), random.next()));
    }
    for (int word = 0; word < LOADS; word++) {
      int target = word == 0 ? 0 : targets.removeFirst();
      program.add(new Operation(new Operation.Loaded(word), target, random.next()));
    }
    return program;
  }

  private static final class CpuReference extends LightReference {
    // The threads that compute one hash together.
    private static final int THREADS = 16;
    private static final int ITEMS_PER_ENTRY = 4;
    // The first letter really is lower case.
    private static final int[] PAD = "rAVENCOINKAWPOW".chars().toArray();

    private final List<Operation> program;
    private final int[] l1;

    CpuReference(Kawpow algorithm) {
      super(algorithm);
      program = algorithm.program();
      l1 = items(0, L1_WORDS / ITEM_WORDS);
    }

    @Override
    protected int[] hash(int[] headerAndNonce, int pages) {
      int[] seed = Arrays.copyOf(Keccak.f800(Words.joined(headerAndNonce, PAD)), 8);
      int[][] registers = new int[THREADS][];
      for (int thread = 0; thread < THREADS; thread++) {
        Kiss99 random = Kiss99.seeded(seed[0], seed[1], thread, thread);
        registers[thread] = IntStream.generate(random::next).limit(REGISTERS).toArray();
      }
      for (int round = 0; round < READS_PER_HASH; round++) {
        int index = Integer.remainderUnsigned(registers[round % THREADS][0], pages / 2);
        int[] entry = items(ITEMS_PER_ENTRY * index, ITEMS_PER_ENTRY);
        for (int thread = 0; thread < THREADS; thread++) {
          run(registers[thread], entry, LOADS * ((thread ^ round) % THREADS));
        }
      }
      int[] digest = new int[8];
      Arrays.setAll(
          digest, k -> Kiss99.fold(Kiss99.fold(registers[k]), Kiss99.fold(registers[k + 8])));
      return Words.joined(
          Arrays.copyOf(Keccak.f800(Words.joined(seed, digest, Arrays.copyOf(PAD, 9))), 8), digest);
    }

    private void run(int[] registers, int[] entry, int firstWord) {
      for (Operation operation : program) {
        int input =
            switch (operation.input()) {
              case Operation.FromL1 read -> l1[registers[read.address()] & (L1_WORDS - 1)];
              case Operation.Calculated math ->
                  math.function().apply(registers[math.a()], registers[math.b()]);
              case Operation.Loaded load -> entry[firstWord + load.word()];
            };
        registers[operation.target()] = operation.merge(registers[operation.target()], input);
      }
    }
  }
}
