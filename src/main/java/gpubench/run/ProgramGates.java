package gpubench.run;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.GateTasks.GateProgram;
import gpubench.child.task.PackHandle;
import gpubench.pack.OtherParameters;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Programs;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.run.step.FailedGate;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The command {@code gate} on one device: gates a pack, and then the later programs that its
 * generator makes. A program that fails is stored as a pack, so that the user can repeat it.
 */
public final class ProgramGates {
  /** What to gate. {@code count} includes the first program, and failures go to {@code out}. */
  public record Series(
      Pack first, Programs programs, int count, Variant variant, int datasetMib, Path out) {}

  /** How one later program fared. Only a program that failed has an error and a folder. */
  public record ProgramResult(
      int program,
      String parameters,
      boolean ok,
      int passed,
      int total,
      @Nullable String error,
      @Nullable String folder) {
    GateResult.Check check() {
      String detail = error == null ? passed + "/" + total : error.lines().findFirst().orElse("");
      detail += folder == null ? "" : "; its pack is " + folder;
      return new GateResult.Check("program " + program + " (" + parameters + ")", ok, detail);
    }
  }

  private final Series series;
  private final Bench bench;
  private final Progress progress;
  private final PackHandle first;
  private final Bench.Checkpoint beforeTheGate;
  private final List<ProgramResult> results = new ArrayList<>();
  private final List<BenchException> failures = new ArrayList<>();
  private boolean needsNewChild;

  /** Takes a bench whose device is open. */
  public ProgramGates(Series series, Bench bench, Progress progress) {
    this.series = series;
    this.bench = bench;
    this.progress = progress;
    first = bench.load(series.first());
    beforeTheGate = bench.checkpoint();
  }

  public GateResult gateTheFirst() {
    return bench.call(new BuildAndGate(first, series.variant(), series.datasetMib()));
  }

  /** Adds the checks of the vectors that name other parameters, if the pack's own have passed. */
  public GateResult withOtherParameters(GateResult own) {
    return withOtherParameters(own, series.first(), bench, first);
  }

  static GateResult withOtherParameters(GateResult own, Pack pack, Bench bench, PackHandle handle) {
    GateResult all = own;
    for (List<Setting> assignments : OtherParameters.namedByTheVectors(pack)) {
      if (all.ok()) {
        Pack other = Revision.of(pack, assignments);
        all =
            all.plus(bench.call(new GateProgram(handle, other, other.sizeMib())), other.changes());
      }
    }
    return all;
  }

  /**
   * Throws unless the first pack's gate has passed. The error has the cause, if one can be found.
   */
  public void requirePassed(GateResult own) {
    FailedGate.requirePassed(own, series.first(), bench, first, Role.HONEST);
  }

  /** Goes on after a program that fails, but throws if the device's memory is bad. */
  public void gateTheLater() {
    for (int number = 2; number <= series.count(); number++) {
      Programs.Drawn drawn = series.programs().after(number - 1);
      if (needsNewChild) {
        restart();
      }
      ProgramResult result = gate(number, drawn);
      results.add(result);
      String verdict = result.ok() ? "passed" : "failed";
      progress.note("program " + number + " of " + series.count() + ": " + verdict);
      if (result.error() != null) {
        result.error().lines().skip(1).forEach(progress::note);
      }
    }
  }

  public List<ProgramResult> results() {
    return results;
  }

  /** Returns the first pack's gate, with a line for each later program and the vectors of all. */
  public GateResult addedTo(GateResult own) {
    List<GateResult.Check> checks = new ArrayList<>(own.checks());
    results.forEach(result -> checks.add(result.check()));
    int gated = results.size() + 1;
    if (gated < series.count()) {
      String detail = "only " + gated + " of " + series.count() + " were gated";
      checks.add(new GateResult.Check("programs", false, detail));
    }
    return new GateResult(
        own.passed() + results.stream().mapToInt(ProgramResult::passed).sum(),
        own.total() + results.stream().mapToInt(ProgramResult::total).sum(),
        checks,
        own.notChecked());
  }

  public void requirePassed() {
    ProgramResult failed = results.stream().filter(each -> !each.ok()).findFirst().orElse(null);
    if (failed != null) {
      String repeat = " To repeat it, gate the pack " + failed.folder() + " with the same options.";
      String count = failures.size() + " of the " + results.size() + " later programs failed";
      String message = count + ", first " + failed.check().name() + ".";
      BenchException worst = Collections.max(failures, BenchException.bySeverity());
      throw worst.withMessage(failed.folder() == null ? message : message + repeat);
    }
  }

  private ProgramResult gate(int number, Programs.Drawn drawn) {
    int passed = 0;
    int total = drawn.pack().vectors().warps().size() * Reference.WARP;
    try {
      GateResult gate = bench.call(new GateProgram(first, drawn.pack(), series.datasetMib()));
      passed = gate.passed();
      total = gate.total();
      needsNewChild = !gate.tablesIntact();
      if (gate.ok()) {
        return new ProgramResult(number, drawn.parameters(), true, passed, total, null, null);
      }
      String damage = gate.tablesIntact() ? "" : ", and the stored tables are damaged";
      failures.add(new WrongResultsException(gate.firstFailure().orElseThrow() + damage));
    } catch (BenchException e) {
      needsNewChild = e instanceof StoppedException;
      failures.add(e);
    }
    String error = failures.getLast().getMessage();
    return new ProgramResult(
        number, drawn.parameters(), false, passed, total, error, save(drawn.pack(), number));
  }

  private void restart() {
    beforeTheGate.restart();
    GateResult gate = bench.call(new BuildAndGate(first, series.variant()));
    if (!gate.tablesIntact()) {
      gate.requirePassed(series.first());
    }
  }

  private @Nullable String save(Pack pack, int program) {
    try {
      return Packs.save(pack, series.out(), "failed-program-" + program).toString();
    } catch (BenchException e) {
      progress.note("warning: " + e.getMessage());
      return null;
    }
  }
}
