package gpubench.family.kawpow;

/** Marsaglia's KISS generator of 1999. */
final class Kiss99 {
  private static final int FNV_BASIS = 0x811c9dc5;
  private static final int FNV_PRIME = 0x01000193;

  private int z;
  private int w;
  private int jsr;
  private int jcong;

  Kiss99(int z, int w, int jsr, int jcong) {
    this.z = z;
    this.w = w;
    this.jsr = jsr;
    this.jcong = jcong;
  }

  static Kiss99 seeded(int a, int b, int c, int d) {
    return new Kiss99(fold(a), fold(a, b), fold(a, b, c), fold(a, b, c, d));
  }

  /** FNV-1a over whole words. */
  static int fold(int... words) {
    int result = FNV_BASIS;
    for (int word : words) {
      result = (result ^ word) * FNV_PRIME;
    }
    return result;
  }

  int next() {
    z = 36969 * (z & 0xffff) + (z >>> 16);
    w = 18000 * (w & 0xffff) + (w >>> 16);
    jcong = 69069 * jcong + 1234567;
    jsr ^= jsr << 17;
    jsr ^= jsr >>> 13;
    jsr ^= jsr << 5;
    return (((z << 16) + w) ^ jcong) + jsr;
  }

  int below(int limit) {
    return Integer.remainderUnsigned(next(), limit);
  }
}
