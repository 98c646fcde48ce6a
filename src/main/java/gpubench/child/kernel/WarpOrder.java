package gpubench.child.kernel;

import java.math.BigInteger;
import java.util.random.RandomGenerator;

/** A random order of a launch's warps. For any n, the first n are spread evenly over the launch. */
public record WarpOrder(int first, int step, int warps) {
  private static final double GOLDEN_SHARE = 0.6180339887;

  public static WarpOrder of(int warps, RandomGenerator random) {
    int step = (int) (warps * GOLDEN_SHARE);
    // A step that shares no factor with the number of warps meets each of them once.
    while (!BigInteger.valueOf(step).gcd(BigInteger.valueOf(warps)).equals(BigInteger.ONE)) {
      step++;
    }
    return new WarpOrder(random.nextInt(warps), step, warps);
  }

  /** Returns the warp at that place in the order, as the kernel keep_warps computes it. */
  public int warp(int place) {
    return (int) ((first + (long) place * step) % warps);
  }
}
