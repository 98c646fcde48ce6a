package gpubench.run.recompile;

import gpubench.child.task.CompileTasks.FindLibraries;
import gpubench.child.task.DeviceTasks.Places;
import gpubench.device.BindingName;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.run.process.ChildStarter;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The command {@code recompile}. It makes a {@link CompilerRow} for each compiler that the plan
 * asks for, and times the rows of each pack and architecture as one {@link CompilerComparison}.
 */
public final class Recompile {
  private static final String USUAL_ARCHITECTURE = "sm_90";

  private final RecompilePlan plan;
  private final Progress progress;
  private final Places places;
  private final List<String> libraries = new ArrayList<>();
  private final List<List<CompilerRow>> comparisons = new ArrayList<>();
  private @Nullable BenchException noLibrary;

  /** Finds the devices and libraries, and refuses a faulty plan before anything is timed. */
  public Recompile(RecompilePlan plan, Progress progress) {
    this.plan = plan;
    this.progress = progress;
    try (CompilerProcess scout =
        new CompilerProcess(BindingName.PANAMA, null, ChildStarter.Caches.OFF, progress)) {
      places = scout.call(new Places.Find(plan.device()));
      if (plan.routes().stream().anyMatch(Route::usesNvrtc)) {
        findLibraries(scout);
      }
    }
    String own = places.card() == null ? USUAL_ARCHITECTURE : places.card().architecture();
    List<String> architectures =
        plan.architectures().stream()
            .map(each -> each.equals(RecompilePlan.NATIVE) ? own : each)
            .distinct()
            .toList();
    for (Pack pack : plan.packs()) {
      for (String architecture : architectures) {
        List<CompilerRow> rows = new ArrayList<>();
        for (Route route : plan.routes()) {
          // OpenCL has no architectures, so it is timed once, beside the first.
          if (route != Route.OPENCL || architecture.equals(architectures.getFirst())) {
            rows.addAll(rows(pack, route, architecture));
          }
        }
        comparisons.add(rows);
      }
    }
  }

  public void run() {
    Rounds rounds = null;
    Pack drawnFor = null;
    for (List<CompilerRow> rows : comparisons) {
      for (boolean cached : plan.cached() ? List.of(false, true) : List.of(false)) {
        List<CompilerRow> running = rows.stream().filter(row -> row.problem == null).toList();
        if (running.isEmpty()) {
          break;
        }
        if (rounds == null || !running.getFirst().pack.equals(drawnFor)) {
          drawnFor = running.getFirst().pack;
          rounds = new Rounds(drawnFor);
        }
        try (CompilerComparison comparison =
            new CompilerComparison(plan, places, running, rounds, cached, progress)) {
          comparison.run();
        }
      }
    }
  }

  /** Returns the timings so far. */
  public Timings timings() {
    return new Timings(comparisons.stream().flatMap(List::stream).toList(), plan.periodSeconds());
  }

  private void findLibraries(CompilerProcess scout) {
    try {
      libraries.addAll(scout.call(new FindLibraries(plan.libraries())));
    } catch (UnavailableException e) {
      noLibrary = e;
    }
  }

  private List<CompilerRow> rows(Pack pack, Route route, String architecture) {
    // With no card to load its code, no binding has a part in nvcc's time.
    boolean needsNoBinding = route == Route.NVCC && places.cuda() == null;
    boolean hasLibraries = route.usesNvrtc() && noLibrary == null;
    String target = route == Route.OPENCL ? "" : architecture;
    List<CompilerRow> rows = new ArrayList<>();
    for (int i = 0; i < (hasLibraries ? libraries.size() : 1); i++) {
      for (BindingName binding : needsNoBinding ? List.of(BindingName.PANAMA) : plan.bindings()) {
        CompilerRow row =
            new CompilerRow(pack, route, binding, hasLibraries ? libraries.get(i) : null, target);
        row.problem = route.usesNvrtc() ? noLibrary : null;
        place(row);
        rows.add(row);
      }
    }
    return rows;
  }

  /** Gives the row its device, or the reason why it cannot be timed or launched. */
  private void place(CompilerRow row) {
    Lane.Name lane = row.route.lane();
    DeviceInfo device = lane == Lane.Name.CUDA ? places.cuda() : places.openCl();
    String absent = places.problems().get(lane);
    if (!row.pack.spec().recipes().containsKey(lane)) {
      row.problem =
          new UnavailableException("the pack has no kernel for the " + Text.word(lane) + " lane");
    } else if (lane == Lane.Name.CUDA) {
      row.notLaunched = device == null ? absent : null;
      plan.requireAShapeFor(row.pack, List.of(Feature.CUDA));
    } else if (device == null) {
      row.problem = new UnavailableException(String.valueOf(absent));
    } else {
      row.device = device;
      plan.requireAShapeFor(row.pack, device.features());
    }
  }
}
