package gpubench.cli;

import gpubench.run.RunPlan;
import java.util.Map;
import picocli.CommandLine;

/** Plans as the command line makes them. */
public final class TestPlans {
  private TestPlans() {}

  public static RunPlan of(Map<String, String> environment, String... arguments) {
    return CommandLine.populateCommand(new Options(environment), arguments).runPlan();
  }
}
