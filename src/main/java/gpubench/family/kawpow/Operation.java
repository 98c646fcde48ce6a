package gpubench.family.kawpow;

import gpubench.system.Words;
import java.util.List;

/**
 * One instruction of a KawPow program. It merges an input into the register {@code target}, with
 * the one of four functions that {@code selector} picks.
 */
record Operation(Input input, int target, int selector) {
  private static final List<String> MERGES = List.of("MUL_ADD", "XOR_MUL", "ROTL_XOR", "ROTR_XOR");

  sealed interface Input {}

  /** The word of ProgPoW's L1 table whose index is in a register. */
  record FromL1(int address) implements Input {}

  /** A function of two registers. */
  record Calculated(Arithmetic function, int a, int b) implements Input {}

  /** One of the thread's four dataset words. */
  record Loaded(int word) implements Input {}

  /** The functions, in the order in which a selector numbers them. */
  enum Arithmetic {
    ADD,
    MUL,
    MULHI,
    MIN,
    ROTL,
    ROTR,
    AND,
    OR,
    XOR,
    CLZ,
    POPCOUNT;

    static Arithmetic of(int selector) {
      return values()[Integer.remainderUnsigned(selector, values().length)];
    }

    int apply(int a, int b) {
      return switch (this) {
        case ADD -> a + b;
        case MUL -> a * b;
        case MULHI -> Words.mulhi(a, b);
        case MIN -> Integer.compareUnsigned(a, b) < 0 ? a : b;
        case ROTL -> Integer.rotateLeft(a, b);
        case ROTR -> Integer.rotateRight(a, b);
        case AND -> a & b;
        case OR -> a | b;
        case XOR -> a ^ b;
        case CLZ -> Integer.numberOfLeadingZeros(a) + Integer.numberOfLeadingZeros(b);
        case POPCOUNT -> Integer.bitCount(a) + Integer.bitCount(b);
      };
    }
  }

  int merge(int a, int b) {
    return switch (selector & 3) {
      case 0 -> 33 * a + b;
      case 1 -> 33 * (a ^ b);
      case 2 -> Integer.rotateLeft(a, rotation()) ^ b;
      default -> Integer.rotateRight(a, rotation()) ^ b;
    };
  }

  /** Returns the instruction in the macros of kernels/kawpow/operations.h. */
  String source() {
    String value =
        switch (input) {
          case FromL1(int address) -> "FROM_L1(" + address + ")";
          case Calculated(Arithmetic function, int a, int b) ->
              "MATH_" + function + "(R(" + a + "), R(" + b + "))";
          case Loaded(int word) -> "LOADED(" + word + ")";
        };
    String rotation = (selector & 3) < 2 ? "" : ", " + rotation();
    return MERGES.get(selector & 3) + "(" + target + ", " + value + rotation + ")";
  }

  private int rotation() {
    return (selector >>> 16) % 31 + 1;
  }
}
