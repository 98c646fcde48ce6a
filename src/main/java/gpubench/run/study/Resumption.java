package gpubench.run.study;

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
  private static final String KEPT_APART =
      " Its points from before and after are not set against each other.";

  private Resumption() {}

  /**
   * Compares a finished point with the run that would be made for it now. A difference that the
   * user can undo is refused. One that an upgrade has brought is returned as a warning.
   */
  static List<String> check(Run finished, Run planned, StudyPlan plan) {
    if (!finished.measuresTheSameAs(planned)) {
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
          "the study began with other kernels for pack "
              + planned.pack().name()
              + "."
              + KEPT_APART);
    }
    return warnings;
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
