package gpubench.family.warpmix;

import java.util.Arrays;

/**
 * Many ChaCha states, as in RFC 8439, which go through their rounds side by side. Each word has an
 * array with an element for each state, so that Java's compiler turns the rounds into vector
 * instructions.
 */
final class ChaCha {
  private static final int[] CONSTANTS = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  private static final int WORDS = 16;

  /** Word i of state n is {@code words[i][n]}. */
  final int[][] words;

  /** Makes that many states, with every word 0. */
  ChaCha(int states) {
    words = new int[WORDS][states];
  }

  /** Gives every state the four constants, the key, three words of zeros and the domain. */
  void reset(int[] key, int domain) {
    for (int i = 0; i < WORDS; i++) {
      Arrays.fill(words[i], i < 4 ? CONSTANTS[i] : i < 12 ? key[i - 4] : i < 15 ? 0 : domain);
    }
  }

  /** Sets these states to ChaCha's block function of the input: the rounds, plus the input. */
  void setToCoreOf(ChaCha input, int doubleRounds) {
    for (int i = 0; i < WORDS; i++) {
      System.arraycopy(input.words[i], 0, words[i], 0, words[i].length);
    }
    for (int round = 0; round < doubleRounds; round++) {
      doubleRound();
    }
    for (int i = 0; i < WORDS; i++) {
      add(words[i], input.words[i]);
    }
  }

  void xor(ChaCha other) {
    for (int i = 0; i < WORDS; i++) {
      xor(words[i], other.words[i]);
    }
  }

  /** Mixes the four columns, and then the four diagonals. */
  void doubleRound() {
    for (int i = 0; i < 4; i++) {
      quarterRound(words[i], words[4 + i], words[8 + i], words[12 + i]);
    }
    for (int i = 0; i < 4; i++) {
      quarterRound(
          words[i], words[4 + (i + 1) % 4], words[8 + (i + 2) % 4], words[12 + (i + 3) % 4]);
    }
  }

  /** Copies state n into 16 words of a table, from {@code start} on. */
  void copyTo(int n, int[] table, int start) {
    for (int i = 0; i < WORDS; i++) {
      table[start + i] = words[i][n];
    }
  }

  private static void quarterRound(int[] a, int[] b, int[] c, int[] d) {
    addXorRotate(a, b, d, 16);
    addXorRotate(c, d, b, 12);
    addXorRotate(a, b, d, 8);
    addXorRotate(c, d, b, 7);
  }

  private static void addXorRotate(int[] sum, int[] addend, int[] rotated, int bits) {
    for (int n = 0; n < sum.length; n++) {
      int added = sum[n] + addend[n];
      sum[n] = added;
      rotated[n] = Integer.rotateLeft(rotated[n] ^ added, bits);
    }
  }

  private static void add(int[] target, int[] source) {
    for (int n = 0; n < target.length; n++) {
      target[n] += source[n];
    }
  }

  private static void xor(int[] target, int[] source) {
    for (int n = 0; n < target.length; n++) {
      target[n] ^= source[n];
    }
  }
}
