package gpubench.run.recompile;

import gpubench.child.task.CompileTasks.FindLibraries;
import gpubench.child.task.Places;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the rows that a plan stands for here, and measures them one comparison at a time. */
public final class Recompile {
  private static final String USUAL_ARCHITECTURE = "sm_90";

  private final RecompilePlan plan;
  private final Progress progress;
  private final Places places;
  private final List<String> libraries = new ArrayList<>();
  private final List<List<CompilerRow>> heats = new ArrayList<>();
  private @Nullable BenchException noLibrary;

  /** Finds the devices and libraries, and refuses a faulty plan before anything is timed. */
  public Recompile(RecompilePlan plan, Progress progress) {
    this.plan = plan;
    this.progress = progress;
    try (CompilerProcess scout =
        new CompilerProcess(BindingName.PANAMA, null, ChildStarter.Caches.OFF, progress)) {
      places = scout.call(new Places.Find(plan.device()));
      if (plan.routes().contains(Route.NVRTC) || plan.routes().contains(Route.NVRTC_PTX)) {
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
        heats.add(
            plan.routes().stream()
                .filter(
                    route -> route != Route.OPENCL || architecture.equals(architectures.getFirst()))
                .flatMap(route -> rows(pack, route, architecture))
                .toList());
      }
    }
  }

  public void run() {
    Rounds rounds = null;
    Pack drawnFor = null;
    for (List<CompilerRow> rows : heats) {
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

  /** As far as it has got. */
  public Timings timings() {
    return new Timings(heats.stream().flatMap(List::stream).toList(), plan.periodSeconds());
  }

  private void findLibraries(CompilerProcess scout) {
    try {
      libraries.addAll(scout.call(new FindLibraries(plan.libraries())));
    } catch (UnavailableException e) {
      noLibrary = e;
    }
  }

  private Stream<CompilerRow> rows(Pack pack, Route route, String architecture) {
    boolean library = route == Route.NVRTC || route == Route.NVRTC_PTX;
    // With no card to load its code, no binding has a part in nvcc's time.
    List<BindingName> bindings =
        route == Route.NVCC && places.cuda() == null
            ? List.of(BindingName.PANAMA)
            : plan.bindings();
    List<CompilerRow> rows = new ArrayList<>();
    for (int i = 0; i < (library ? Math.max(1, libraries.size()) : 1); i++) {
      for (BindingName binding : bindings) {
        CompilerRow row =
            new CompilerRow(
                pack,
                route,
                binding,
                library && noLibrary == null ? libraries.get(i) : null,
                route == Route.OPENCL ? "" : architecture);
        row.problem = library ? noLibrary : null;
        place(row);
        rows.add(row);
      }
    }
    return rows.stream();
  }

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
