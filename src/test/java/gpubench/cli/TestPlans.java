package gpubench.cli;

import gpubench.run.step.RunPlan;
import java.util.List;
import java.util.Map;

/** Plans as the command line makes them. */
public final class TestPlans {
  private TestPlans() {}

  public static RunPlan of(Map<String, String> environment, String... arguments) {
    return new RemoteRun(List.of(arguments), environment, false, Terminal.standard())
        .plans()
        .getFirst();
  }
}
