package gpubench.run.recompile;

import gpubench.child.task.Bench;
import gpubench.child.task.Stages;
import gpubench.child.task.Target;
import gpubench.child.task.Task;
import gpubench.device.BindingName;
import gpubench.device.Installations;
import gpubench.pack.Pack;
import gpubench.run.process.ChildBench;
import gpubench.system.Progress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One child process of a comparison, with its latest output. */
final class CompilerProcess implements Progress, AutoCloseable {
  private static final int LINES_KEPT = 200;

  private final Progress user;
  private final Deque<String> printed = new ArrayDeque<>();
  private final Bench bench;
  private boolean hasTables;

  /** {@code library} is the NVRTC that it is to use. */
  CompilerProcess(
      BindingName binding, @Nullable String library, ChildBench.Caches caches, Progress user) {
    this.user = user;
    bench =
        ChildBench.start(
            new Target(binding, null, null),
            caches,
            library == null ? Map.of() : Map.of(Installations.NVRTC_VARIABLE, library),
            this);
  }

  <T> T call(Task<T> task) {
    return bench.call(task);
  }

  void needTables(Pack first, int datasetMib) {
    if (!hasTables) {
      call(new Stages.BuildTables(first, datasetMib));
      hasTables = true;
    }
  }

  /** Forgets them. */
  List<String> takePrinted() {
    List<String> lines = List.copyOf(printed);
    printed.clear();
    return lines;
  }

  @Override
  public void note(String line) {
    detail(line);
  }

  @Override
  public void detail(String line) {
    printed.add(line);
    if (printed.size() > LINES_KEPT) {
      printed.remove();
    }
  }

  @Override
  public void working(Activity activity) {
    user.working(activity);
  }

  @Override
  public void close() {
    bench.close();
  }
}
