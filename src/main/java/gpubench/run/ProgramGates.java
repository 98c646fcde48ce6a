package gpubench.run;

import gpubench.child.gate.Gate;
import gpubench.child.kernel.HashKernel;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.task.Bench;
import gpubench.child.task.BuildAndGate;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.Open;
import gpubench.child.task.Task;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.PackWriter;
import gpubench.pack.Programs;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gates a pack's later programs, and stores each that fails as a pack. */
public final class ProgramGates implements AutoCloseable {
  /** One program's verdict. Only a program that failed has an error and a folder. */
  public record Verdict(
      int program,
      String parameters,
      boolean ok,
      int passed,
      int total,
      @Nullable String error,
      @Nullable String folder) {
    GateResult.Check check() {
      return new GateResult.Check(
          "program " + program + " (" + parameters + ")",
          ok,
          error == null
              ? passed + "/" + total
              : error.lines().findFirst().orElse("")
                  + (folder == null ? "" : "; its pack is " + folder));
    }
  }

  /** Where the programs come from and go. */
  public record Plan(
      Pack first, Programs programs, int count, Variant variant, int datasetMib, Path out) {}

  private final Plan plan;
  private final DeviceInfo device;
  private final Progress progress;
  private final Supplier<Bench> starter;
  private final List<Verdict> verdicts = new ArrayList<>();
  private final List<BenchException> failures = new ArrayList<>();
  private @Nullable Bench bench;

  /** Takes a bench where the first pack has passed. {@code starter} replaces it after a fault. */
  public ProgramGates(
      Plan plan, DeviceInfo device, Bench gated, Supplier<Bench> starter, Progress progress) {
    this.plan = plan;
    this.device = device;
    this.starter = starter;
    this.progress = progress;
    bench = gated;
  }

  /** Goes on after a program that fails, but not on bad memory. */
  public void run() {
    for (int number = 1; number < plan.count(); number++) {
      Programs.Drawn drawn = plan.programs().after(number);
      Bench ready = bench != null ? bench : restart();
      int total = drawn.pack().vectors().warps().size() * Reference.WARP;
      int passed = 0;
      try {
        GateResult gate =
            ready.call(new GateProgram(plan.first(), drawn.pack(), plan.datasetMib()));
        passed = gate.passed();
        total = gate.total();
        if (!gate.tablesIntact()) {
          close();
        }
        if (!gate.ok()) {
          throw new WrongResultsException(
              gate.firstFailure().orElseThrow()
                  + (gate.tablesIntact() ? "" : ", and the stored tables are damaged"));
        }
        add(new Verdict(number + 1, drawn.parameters(), true, passed, total, null, null));
      } catch (BenchException e) {
        if (e instanceof StoppedException) {
          close();
        }
        failures.add(e);
        add(
            new Verdict(
                number + 1,
                drawn.parameters(),
                false,
                passed,
                total,
                e.getMessage(),
                save(drawn.pack(), number + 1)));
        e.getMessage().lines().skip(1).forEach(progress::note);
      }
    }
  }

  public List<Verdict> verdicts() {
    return verdicts;
  }

  /** The first pack's gate, with a line for each later program and the vectors of all. */
  public GateResult addedTo(GateResult first) {
    Stream<GateResult.Check> unfinished =
        Stream.of(
                new GateResult.Check(
                    "programs",
                    false,
                    "only " + (verdicts.size() + 1) + " of " + plan.count() + " were gated"))
            .filter(_ -> verdicts.size() + 1 < plan.count());
    return new GateResult(
        first.passed() + verdicts.stream().mapToInt(Verdict::passed).sum(),
        first.total() + verdicts.stream().mapToInt(Verdict::total).sum(),
        Stream.of(first.checks().stream(), verdicts.stream().map(Verdict::check), unfinished)
            .flatMap(checks -> checks)
            .toList(),
        first.notChecked());
  }

  public void requirePassed() {
    Optional<Verdict> failed = verdicts.stream().filter(verdict -> !verdict.ok()).findFirst();
    if (failed.isPresent()) {
      throw Collections.max(failures, BenchException.bySeverity())
          .withMessage(
              String.format(
                      "%s of the %s later programs failed, first %s",
                      failures.size(), verdicts.size(), failed.get().check().name())
                  + (failed.get().folder() == null
                      ? "."
                      : ". To repeat it, gate the pack "
                          + failed.get().folder()
                          + " with the same options."));
    }
  }

  @Override
  public void close() {
    Optional.ofNullable(bench).ifPresent(Bench::close);
    bench = null;
  }

  private void add(Verdict verdict) {
    verdicts.add(verdict);
    progress.note(
        "program "
            + verdict.program()
            + " of "
            + plan.count()
            + ": "
            + (verdict.ok() ? "passed" : "failed"));
  }

  private Bench restart() {
    Bench fresh = starter.get();
    bench = fresh;
    fresh.call(new Open(device));
    GateResult gate = fresh.call(new BuildAndGate(plan.first(), plan.variant()));
    if (!gate.tablesIntact()) {
      gate.requirePassed(plan.first());
    }
    return fresh;
  }

  private @Nullable String save(Pack pack, int program) {
    try {
      return PackWriter.save(pack, plan.out(), "failed-program-" + program).toString();
    } catch (BenchException e) {
      progress.note("warning: " + e.getMessage());
      return null;
    }
  }

  /** Compiles and gates another program in the gated pack's variant, and keeps nothing. */
  private record GateProgram(Pack gated, Pack program, int datasetMib) implements Task<GateResult> {

    @Override
    public GateResult run(DeviceContext context) {
      HashKernel sibling = context.loaded(gated).kernel(Role.HONEST);
      if (!gated.sharesDatasetWith(program)) {
        LoadedPack apart = context.loaded(program);
        apart.build(Role.HONEST, sibling.shape.variant());
        GateResult whole = Gate.check(apart, Role.HONEST, datasetMib).result();
        context.forget(program);
        apart.close();
        return whole;
      }
      // After a fault of the device, closing would only hide the cause.
      LoadedPack loaded = new LoadedPack(sibling.loaded, program);
      BooleanSupplier untouched = context.device().checks().snapshotChecksum(loaded.setup());
      GateResult result =
          Gate.checkProgram(
                  loaded.build(Role.HONEST, sibling.shape.variant()),
                  sibling,
                  untouched,
                  datasetMib)
              .result();
      loaded.close();
      return result;
    }
  }
}
