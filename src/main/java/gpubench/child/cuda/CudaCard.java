package gpubench.child.cuda;

import java.util.Optional;

/** What decides which compiled code a card takes. */
public record CudaCard(String architecture, CudaVersion driver) {
  /** Says why the card cannot load that compiler's code for a target such as "sm_90". */
  public Optional<String> objectionTo(CudaVersion compiler, String target) {
    boolean ptx = CudaCompiler.isPtx(target);
    int card = ToolchainChoice.number(architecture);
    int wanted = ToolchainChoice.number(target);
    boolean runs =
        target.endsWith("a")
            ? wanted == card
            : wanted <= card && (wanted / 10 == card / 10 || (ptx && !target.endsWith("f")));
    if (!runs) {
      return Optional.of("the card is " + architecture);
    }
    return Optional.of(
            "the driver is of CUDA " + driver + ", which is too old for this compiler's code")
        .filter(_ -> ptx ? compiler.isNewerThan(driver) : compiler.major() > driver.major());
  }
}
