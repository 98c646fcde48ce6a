package gpubench.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.Progress;
import gpubench.bench.Bench;
import gpubench.child.ChildBench;
import java.util.List;
import java.util.stream.Stream;

/** The whole benchmark, on one device or on several side by side. */
public final class Benchmark {
  private final DeviceGroup<Runner> runners;

  /** Checks the output folder and chooses the devices. */
  public Benchmark(RunPlan plan, Progress progress) {
    new ResultsFile(plan.out()).requireWritable();
    try (Bench bench = ChildBench.start(plan.target(), ChildBench.Caches.ON, progress)) {
      runners =
          new DeviceGroup<>(
              bench.choose(plan.devices()),
              progress,
              (device, own) -> new Runner(plan, device, own));
    }
  }

  /** On an error, each folder keeps what was measured. */
  public void run() {
    runners.sideBySide(Runner::checkWorker);
    // Compiles are timed, so they get the CPU to themselves.
    runners.inTurn(Runner::build);
    runners.sideBySide(Runner::measure);
    runners.inTurn(Runner::timeCompilersAndComplete);
    runners.requireSuccess();
  }

  /** Ends every run that still goes on. Returns a line for the user about each. */
  public List<String> interrupt() {
    return runners.all().stream().flatMap(runner -> runner.interrupt().stream()).toList();
  }

  /** The rows of the complete runs under their header, or nothing. */
  public List<String> table() {
    List<Row> rows = runners.all().stream().flatMap(runner -> runner.row().stream()).toList();
    return rows.isEmpty()
        ? List.of()
        : Stream.concat(rows.getFirst().table().stream(), rows.stream().skip(1).map(Row::line))
            .toList();
  }

  /** Each device's result.json, also where the run ended before it had a folder. */
  public List<ObjectNode> results() {
    return runners.all().stream().map(Runner::json).toList();
  }
}
