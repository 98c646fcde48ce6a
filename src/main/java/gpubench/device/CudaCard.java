package gpubench.device;

import java.util.Optional;

/**
 * The two facts that decide which compiled code an NVIDIA card can load.
 *
 * @param architecture the card's own architecture, such as "sm_90"
 * @param driver the newest CUDA version that its driver supports
 */
public record CudaCard(String architecture, CudaVersion driver) {
  /** Whether a target such as "compute_90" asks for PTX. A target such as "sm_90" is a cubin. */
  public static boolean isPtx(String target) {
    return target.startsWith("compute_");
  }

  /** Returns 90 for "sm_90", "sm_90a" or "compute_90". */
  public static int number(String target) {
    return Integer.parseInt(target.replaceAll("\\D", ""));
  }

  /** Says why the card cannot load what the compiler makes for the target, or nothing if it can. */
  public Optional<String> objectionTo(CudaVersion compiler, String target) {
    boolean ptx = isPtx(target);
    int card = number(architecture);
    int wanted = number(target);
    // A target that ends in "a" runs on that architecture alone. A cubin, and a target that ends in
    // "f", also run on later cards of the same family. Plain PTX runs on every later card.
    boolean crossesFamilies = ptx && !target.endsWith("f");
    boolean runs =
        target.endsWith("a")
            ? wanted == card
            : wanted <= card && (wanted / 10 == card / 10 || crossesFamilies);
    if (!runs) {
      return Optional.of("the card is " + architecture);
    }
    if (ptx ? compiler.isNewerThan(driver) : compiler.major() > driver.major()) {
      return Optional.of(
          "the driver is of CUDA " + driver + ", which is too old for this compiler's code");
    }
    return Optional.empty();
  }
}
