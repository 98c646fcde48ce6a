package gpubench.run.process;

import gpubench.child.task.Build;
import gpubench.child.task.BuildAndGate;
import gpubench.child.task.GateKernel;
import gpubench.child.task.Open;
import gpubench.child.task.Probes;
import gpubench.child.task.ReleasePack;
import gpubench.child.task.Task;
import gpubench.child.task.Tune;
import gpubench.child.task.TuningState;
import gpubench.pack.Pack;
import gpubench.results.GateResult;
import java.util.ArrayList;
import java.util.List;

/**
 * The calls that bring a new child to where one that was lost stood. No measurement is among them.
 */
final class Restoration {
  private final List<Task<?>> tasks = new ArrayList<>();

  void note(Task<?> task, Object result) {
    if (result instanceof GateResult gate && !gate.ok()) {
      return;
    }
    switch (task) {
      case Open _, Build _, BuildAndGate _, GateKernel _, Probes.Search _ -> tasks.add(task);
      case Tune tune -> {
        tasks.add(new Build(tune.pack(), tune.role(), ((TuningState) result).soFar().winner()));
        tasks.add(new GateKernel(tune.pack(), tune.role()));
      }
      // A run releases its packs as it ends, so that a study's list stays short.
      case ReleasePack(Pack pack) -> tasks.removeIf(earlier -> isAbout(earlier, pack));
      default -> {}
    }
  }

  /** Forgets the calls since {@link #tasks} returned that list. */
  void goBackTo(List<Task<?>> earlier) {
    tasks.clear();
    tasks.addAll(earlier);
  }

  List<Task<?>> tasks() {
    return List.copyOf(tasks);
  }

  private static boolean isAbout(Task<?> task, Pack pack) {
    return switch (task) {
      case Build build -> build.pack().equals(pack);
      case BuildAndGate gate -> gate.pack().equals(pack);
      case GateKernel gate -> gate.pack().equals(pack);
      case Probes.Search search -> search.pack().equals(pack);
      default -> false;
    };
  }
}
