package gpubench.run.step;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.Diagnose;
import gpubench.child.task.GateTasks.Findings;
import gpubench.child.task.PackHandle;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.system.error.BenchException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** Explains why a custom pack's kernel has failed its gate. The gate's verdict never changes. */
public final class FailedGate {
  private FailedGate() {}

  /** Throws unless the gate has passed. The bench is of no further use after a failure. */
  public static void requirePassed(
      GateResult gate, Pack pack, Bench bench, PackHandle handle, Role role) {
    if (!gate.ok()) {
      Optional<String> cause = causeOf(gate, pack, bench, handle, role);
      throw cause.isPresent() ? gate.refusal(pack, cause.get()) : gate.refusal(pack);
    }
  }

  /** Returns sentences on the cause. If there are any, the bench is of no further use. */
  public static Optional<String> causeOf(
      GateResult gate, Pack pack, Bench bench, PackHandle handle, Role role) {
    List<GateResult.Check> pins =
        gate.checks().stream()
            .filter(check -> check.name().startsWith(GateResult.nameOfPin("")))
            .toList();
    if (!pins.stream().allMatch(GateResult.Check::ok)) {
      return Optional.of(
          "So set-up builds that buffer wrongly, or its sha256 is out of date. 'gpubench hash"
              + " --pack PACK --nonce 0 --dump DIR' writes the buffer to a file.");
    }
    if (pack.guarantees(Guarantee.KNOWN_ARGUMENTS)
        || !gate.cacheIntact()
        || gate.lacksLowHashes()) {
      return Optional.empty();
    }
    AtomicReference<Findings> latest = new AtomicReference<>(new Findings(List.of(), null, 0, 0));
    try {
      latest.set(bench.call(new Diagnose(handle, role), latest::set));
    } catch (BenchException _) {
      // A trial has crashed the kernel. What was found before that still holds.
    }
    Findings found = latest.get();
    if (found.correction() != null) {
      return Optional.of(found.correction());
    }
    List<String> sentences = new ArrayList<>(found.symptoms());
    if (!pins.isEmpty()) {
      sentences.add("Every buffer with a sha256 is right after set-up.");
    }
    if (found.tried() > 0) {
      sentences.add(
          "None of "
              + found.tried()
              + " likely corrections to byte orders, nonces and layouts fixes it.");
    }
    if (found.untried() > 0) {
      sentences.add("The search ended before it could try " + found.untried() + " more.");
    }
    sentences.add(
        "To find where the kernel goes wrong, 'gpubench hash --pack PACK --nonce 0 --dump DIR'"
            + " writes its buffers after each stage."
            + (found.symptoms().isEmpty() ? GateResult.hintsAbout(pack) : ""));
    return Optional.of(String.join(" ", sentences));
  }
}
