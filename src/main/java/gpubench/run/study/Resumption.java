package gpubench.run.study;

import gpubench.pack.Packs;
import gpubench.results.Conditions;
import gpubench.results.Run;
import gpubench.results.StudyPoint;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Checks that the rest of a resumed study would be measured as its finished points were. */
final class Resumption {
  private static final String KEPT_APART = " Points from before and after lie on separate curves.";

  private Resumption() {}

  /**
   * Compares a finished point with the run that would be made for it now. A difference that the
   * user can undo is refused. A difference that an upgrade has brought is returned as a warning.
   *
   * <p>A newer gpubench may have changed a built-in pack's kernels, and with them its digest. Such
   * a pack is therefore matched by its name and parameters, which decide the hash that it computes.
   */
  static List<String> check(Run finished, Run planned, StudyPlan plan) {
    if (!finished.measuresTheSameAs(planned) || manifestWasEdited(finished, planned, plan)) {
      throw new BadInputException(
          "pack %s has changed since the study measured %s. Restore it, or start a new study.",
          planned.pack().name(), finished.subject());
    }
    Map<String, String> then = Conditions.all(finished);
    Map<String, String> now = Conditions.all(planned);
    requireSame(then, now, Conditions.LANE, "--lane ");
    requireSame(then, now, Conditions.LAUNCH_MS, "GPUBENCH_LAUNCH_MS=");

    List<String> warnings = new ArrayList<>();
    for (String name : then.keySet()) {
      if (!Objects.equals(then.get(name), now.get(name))) {
        warnings.add(
            String.format(
                "the study began with %s %s, and goes on with %s.%s",
                name, then.get(name), now.get(name), KEPT_APART));
      }
    }
    String packNow = StudyPoint.of(planned).orElseThrow().packSha256();
    if (packNow != null && !plan.beganWith(packNow)) {
      warnings.add(
          "the kernel of pack "
              + planned.pack().name()
              + " has changed with gpubench since the study began, but its hash is the same."
              + KEPT_APART);
    }
    return warnings;
  }

  /** Whether a pack in a user's folder has another digest, although its kernels are the same. */
  private static boolean manifestWasEdited(Run finished, Run planned, StudyPlan plan) {
    String then = StudyPoint.of(finished).orElseThrow().packSha256();
    String now = StudyPoint.of(planned).orElseThrow().packSha256();
    boolean isBuiltIn =
        plan.packs().stream().anyMatch(pack -> pack.place().equals(planned.pack().name()));
    return !isBuiltIn
        && now != null
        && (then == null ? !plan.beganWith(now) : !then.equals(now))
        && Packs.kernelFiles(finished.pack().files())
            .equals(Packs.kernelFiles(planned.pack().files()));
  }

  private static void requireSame(
      Map<String, String> then, Map<String, String> now, String name, String setting) {
    if (!Objects.equals(then.get(name), now.get(name))) {
      throw new BadInputException(
          Text.oneLine(
              String.format(
                  "the study began with %s%s, and would go on with %s, so its points would not be"
                      + " comparable. Resume it as it began, or start a new study.",
                  setting, then.get(name), now.get(name))));
    }
  }
}
