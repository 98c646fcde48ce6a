package gpubench.family.kawpow;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Generates KawPow's random program for a period of three blocks. The order in which the random
 * numbers are drawn is part of the algorithm.
 */
final class KawpowProgram {
  static final int REGISTERS = 32;
  static final int LOADS = 4;

  private static final int L1_STEPS = 11;
  private static final int MATH_STEPS = 18;

  private KawpowProgram() {}

  static List<Operation> generate(long period) {
    int low = (int) period;
    int high = (int) (period >>> 32);
    Kiss99 random = Kiss99.seeded(low, high, low, high);
    List<Integer> targets = new ArrayList<>(IntStream.range(0, REGISTERS).boxed().toList());
    List<Integer> addresses = new ArrayList<>(targets);
    for (int i = REGISTERS - 1; i > 0; i--) {
      Collections.swap(targets, i, random.below(i + 1));
      Collections.swap(addresses, i, random.below(i + 1));
    }
    List<Operation> program = new ArrayList<>();
    for (int i = 0; i < MATH_STEPS; i++) {
      if (i < L1_STEPS) {
        program.add(
            new Operation(
                new Operation.FromL1(addresses.removeFirst()),
                targets.removeFirst(),
                random.next()));
      }
      int pair = random.below(REGISTERS * (REGISTERS - 1));
      int a = pair % REGISTERS;
      int b = pair / REGISTERS;
      Operation.Input input =
          new Operation.Calculated(Operation.Arithmetic.of(random.next()), a, b < a ? b : b + 1);
      program.add(new Operation(input, targets.removeFirst(), random.next()));
    }
    for (int word = 0; word < LOADS; word++) {
      program.add(
          new Operation(
              new Operation.Loaded(word), word == 0 ? 0 : targets.removeFirst(), random.next()));
    }
    return List.copyOf(program);
  }
}
