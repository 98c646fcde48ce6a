package gpubench.family.warpmix;

/** ChaCha's state and rounds, as in RFC 8439. */
final class ChaCha {
  private ChaCha() {}

  /** Returns the four constants, the key's eight words, and four words of counter and nonce. */
  static int[] state(int[] key, int a, int b, int c, int d) {
    int[] state = {
      0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, 0, 0, 0, 0, 0, 0, 0, 0, a, b, c, d
    };
    System.arraycopy(key, 0, state, 4, 8);
    return state;
  }

  static int[] core(int[] input, int doubleRounds) {
    int[] x = input.clone();
    for (int n = 0; n < doubleRounds; n++) {
      doubleRound(x);
    }
    for (int i = 0; i < 16; i++) {
      x[i] += input[i];
    }
    return x;
  }

  static void doubleRound(int[] x) {
    quarterRound(x, 0, 4, 8, 12);
    quarterRound(x, 1, 5, 9, 13);
    quarterRound(x, 2, 6, 10, 14);
    quarterRound(x, 3, 7, 11, 15);
    quarterRound(x, 0, 5, 10, 15);
    quarterRound(x, 1, 6, 11, 12);
    quarterRound(x, 2, 7, 8, 13);
    quarterRound(x, 3, 4, 9, 14);
  }

  private static void quarterRound(int[] x, int a, int b, int c, int d) {
    x[a] += x[b];
    x[d] = Integer.rotateLeft(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = Integer.rotateLeft(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = Integer.rotateLeft(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = Integer.rotateLeft(x[b] ^ x[c], 7);
  }
}
