package gpubench.run.process;

import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.GateTasks.GateKernel;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.LoadPack;
import gpubench.child.task.PackTasks.ReleasePack;
import gpubench.child.task.Task;
import gpubench.child.task.Tune;
import gpubench.child.task.TuningState;
import gpubench.child.task.WorkerTasks.Adopt;
import gpubench.results.GateResult;
import java.util.ArrayList;
import java.util.List;

/**
 * The tasks that bring a new child to the state of one that was lost. No measurement is among them.
 */
final class Restoration {
  private final List<Task<?>> tasks = new ArrayList<>();

  /** Takes note of a task that has succeeded. */
  void note(Task<?> task, Object result) {
    if (result instanceof GateResult gate && !gate.ok()) {
      return;
    }
    switch (task) {
      case Open _, Task.PackSetup _ -> tasks.add(task);
      case Tune tune -> {
        tasks.add(new Build(tune.pack(), tune.role(), ((TuningState) result).soFar().winner()));
        tasks.add(new GateKernel(tune.pack(), tune.role()));
      }
      case ReleasePack(PackHandle pack) -> forget(pack);
      case Adopt(PackHandle pack) -> forget(pack);
      default -> {}
    }
  }

  /** Forgets the tasks since {@link #tasks} returned that list, except that packs stay loaded. */
  void goBackTo(List<Task<?>> earlier) {
    tasks.removeIf(task -> !(task instanceof LoadPack) || earlier.contains(task));
    tasks.addAll(0, earlier);
  }

  List<Task<?>> tasks() {
    return List.copyOf(tasks);
  }

  private void forget(PackHandle pack) {
    tasks.removeIf(task -> task instanceof Task.PackSetup setup && setup.pack().equals(pack));
  }
}
