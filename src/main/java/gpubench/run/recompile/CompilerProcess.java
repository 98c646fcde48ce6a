package gpubench.run.recompile;

import gpubench.child.Bench;
import gpubench.child.Target;
import gpubench.child.task.CompileTasks;
import gpubench.child.task.PackHandle;
import gpubench.child.task.Task;
import gpubench.device.BindingName;
import gpubench.device.Installations;
import gpubench.pack.Pack;
import gpubench.run.process.ChildStarter;
import gpubench.system.Progress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One child process of a comparison. It keeps its latest output, to show if its compiler fails. */
final class CompilerProcess implements AutoCloseable {
  private static final int LINES_KEPT = 200;

  private final Deque<String> printed = new ArrayDeque<>();
  private final Bench bench;
  private @Nullable PackHandle tables;

  /** {@code library} is the NVRTC that it is to use. */
  CompilerProcess(
      BindingName binding, @Nullable String library, ChildStarter.Caches caches, Progress user) {
    Map<String, String> variables =
        library == null ? Map.of() : Map.of(Installations.NVRTC_VARIABLE, library);
    Progress progress = Progress.of(this::keep, this::keep, user::working);
    bench = ChildStarter.JVMS.start(new Target(binding, null, null), caches, variables, progress);
  }

  <T> T call(Task<T> task) {
    return bench.call(task);
  }

  /** Builds the pack's tables at the first call, and returns their handle. */
  PackHandle tablesOf(Pack first, int datasetMib) {
    if (tables == null) {
      PackHandle handle = bench.load(first);
      call(new CompileTasks.BuildTables(handle, datasetMib));
      tables = handle;
    }
    return tables;
  }

  /** Returns the lines that the process has printed since the last call. */
  List<String> takePrinted() {
    List<String> lines = List.copyOf(printed);
    printed.clear();
    return lines;
  }

  private void keep(String line) {
    printed.add(line);
    if (printed.size() > LINES_KEPT) {
      printed.remove();
    }
  }

  @Override
  public void close() {
    bench.close();
  }
}
