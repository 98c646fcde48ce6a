package gpubench.run.recompile;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.Target;
import gpubench.child.task.CompileTasks;
import gpubench.child.task.CompileTasks.Attempt;
import gpubench.child.task.CompileTasks.ChooseCompiler;
import gpubench.child.task.CompileTasks.CompileForCuda;
import gpubench.child.task.CompileTasks.CompileForOpenCl;
import gpubench.child.task.CompileTasks.Compiled;
import gpubench.child.task.CompileTasks.CompilerInfo;
import gpubench.child.task.CompileTasks.FirstHash;
import gpubench.child.task.CompileTasks.Launched;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.DeviceTasks.Places;
import gpubench.child.task.PackHandle;
import gpubench.child.task.Task;
import gpubench.device.BindingName;
import gpubench.device.Feature;
import gpubench.device.Installations;
import gpubench.pack.Pack;
import gpubench.pack.Programs;
import gpubench.pack.Shape;
import gpubench.pack.Vectors;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.results.step.CompileResult.TimedCompiler;
import gpubench.run.process.ChildStarter;
import gpubench.run.recompile.CompilerRow.Sample;
import gpubench.run.recompile.RecompilePlan.Route;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Times the compilers of one pack and architecture in turns. Each compiler has a child process of
 * its own, so that its first compile is really a first, and its failure costs no other compiler. A
 * CUDA compiler's process opens no card. One more process for each binding loads and launches their
 * code.
 */
final class CompilerComparison implements AutoCloseable {
  private final RecompilePlan plan;
  private final Places places;
  private final List<CompilerRow> rows;
  private final Rounds rounds;
  private final boolean cached;
  private final Progress progress;
  private final Map<CompilerRow, CompilerProcess> compilers = new HashMap<>();
  private final Map<BindingName, CompilerProcess> loaders = new EnumMap<>(BindingName.class);

  /** With {@code cached}, every round has the same source and the caches are on. */
  CompilerComparison(
      RecompilePlan plan,
      Places places,
      List<CompilerRow> rows,
      Rounds rounds,
      boolean cached,
      Progress progress) {
    this.plan = plan;
    this.places = places;
    this.rows = new ArrayList<>(rows);
    this.rounds = rounds;
    this.cached = cached;
    this.progress = progress;
  }

  void run() {
    forEachRow(this::startCompiler);
    Rounds.Round round = null;
    for (int number = 0; number <= plan.samples() && !rows.isEmpty(); number++) {
      round = round != null && cached ? round : rounds.round(number);
      runRound(round, number);
      // The order changes, so that no compiler always finds the CPU's caches in the same state.
      Collections.rotate(rows, -1);
    }
  }

  @Override
  public void close() {
    compilers.values().forEach(CompilerProcess::close);
    loaders.values().forEach(CompilerProcess::close);
  }

  private void runRound(Rounds.Round round, int number) {
    String turn = (cached ? "cached " : "cold ") + (number + 1) + " of " + (plan.samples() + 1);
    forEachRow(
        row -> {
          progress.working(
              Progress.Activity.of(row.pack.name() + ", " + row.title() + ", " + turn));
          Sample sample = sample(row, round, !cached && number == plan.samples());
          if (number > 0) {
            (cached ? row.cached : row.cold).add(sample);
          } else if (!cached) {
            row.first = sample;
          }
        });
  }

  /** A row whose step fails drops out of the comparison. */
  private void forEachRow(Consumer<CompilerRow> step) {
    for (CompilerRow row : List.copyOf(rows)) {
      try {
        step.accept(row);
      } catch (BenchException e) {
        rows.remove(row);
        drop(row, e);
      }
    }
  }

  private void drop(CompilerRow row, BenchException cause) {
    List<String> log = new ArrayList<>(row.log);
    CompilerProcess process = compilers.remove(row);
    if (process != null) {
      process.close();
      log.addAll(process.takePrinted());
    }
    row.log = log.stream().filter(line -> !cause.getMessage().contains(line.strip())).toList();
    row.problem = cause;
  }

  private void startCompiler(CompilerRow row) {
    CompilerProcess process = new CompilerProcess(row.binding, row.library, caches(), progress);
    compilers.put(row, process);
    if (row.route == Route.OPENCL) {
      process.bench.call(new Open(requireNonNull(row.device)));
      return;
    }
    TimedCompiler kind = row.route == Route.NVCC ? TimedCompiler.NVCC : TimedCompiler.NVRTC;
    CompilerInfo tool =
        process.bench.call(
            new ChooseCompiler(kind, row.architecture, cached, plan.patienceSeconds()));
    row.tool = tool;
    if (row.notLaunched == null) {
      row.notLaunched =
          requireNonNull(places.card()).objectionTo(tool.version(), row.target()).orElse(null);
    }
  }

  /** {@code withFacts} also records the size and the registers of the binary. */
  private Sample sample(CompilerRow row, Rounds.Round round, boolean withFacts) {
    CompilerProcess compiler = requireNonNull(compilers.get(row));
    compiler.takePrinted();
    boolean openCl = row.route == Route.OPENCL;
    List<Feature> features = openCl ? requireNonNull(row.device).features() : List.of(Feature.CUDA);
    Shape shape = plan.shapeFor(round.pack(), features);
    Attempt attempt = new Attempt(round.pack(), shape, round.salt(), plan.patienceSeconds());
    Task<Compiled> compile =
        openCl ? new CompileForOpenCl(attempt) : new CompileForCuda(attempt, row.target());
    Compiled compiled = compiler.bench.call(compile);
    if (withFacts) {
      row.binaryBytes = compiled.bytes();
      row.registers = compiled.registers();
    }
    CompilerProcess loader = openCl ? compiler : loaderFor(row);
    if (loader == null) {
      return new Sample(round.generateMs(), compiled.millis(), null, null);
    }
    try {
      PackHandle tables = loader.tablesOf(row.pack, rounds.datasetMib());
      Launched launched =
          loader.bench.call(
              new FirstHash(tables, attempt, compiled.image(), round.known(), withFacts));
      if (launched.binary() != null) {
        row.binaryBytes = launched.binary().bytes();
        row.registers = launched.binary().registers();
      }
      return new Sample(
          round.generateMs(), compiled.millis(), launched.loadMs(), launched.firstHashMs());
    } catch (BenchException e) {
      // The others must not inherit a ruined context, or a dataset that this kernel wrote into.
      if (loaders.remove(row.binding, loader)) {
        loader.close();
        row.log = loader.takePrinted();
      }
      throw e;
    }
  }

  /** Returns the process that loads the row's code, or null if no card can take that code. */
  private @Nullable CompilerProcess loaderFor(CompilerRow row) {
    if (row.notLaunched != null) {
      return null;
    }
    if (!loaders.containsKey(row.binding)) {
      CompilerProcess loader = new CompilerProcess(row.binding, row.library, caches(), progress);
      try {
        loader.bench.call(new Open(requireNonNull(places.cuda())));
        loader.tablesOf(row.pack, rounds.datasetMib());
      } catch (BenchException e) {
        loader.close();
        // Samples with and without the later stages must not be mixed.
        if (row.first != null || e instanceof StoppedException) {
          throw e;
        }
        row.notLaunched = e.firstLine();
        return null;
      }
      loaders.put(row.binding, loader);
    }
    row.device = places.cuda();
    return loaders.get(row.binding);
  }

  private ChildStarter.Caches caches() {
    return cached ? ChildStarter.Caches.PRIVATE : ChildStarter.Caches.OFF;
  }

  /**
   * Makes the source for each round of a comparison. Within a round, all compilers get the same.
   */
  static final class Rounds {
    // The size is a kernel argument, so a small dataset proves the same binary and is built at
    // once.
    private static final int DATASET_MIB = 16;

    /** {@code generateMs} is null where the pack has no generator. */
    record Round(Pack pack, long salt, @Nullable Double generateMs, Vectors.Warp known) {}

    final Pack first;
    private final Programs programs;

    Rounds(Pack first) {
      this.first = first;
      programs = new Programs(first);
    }

    int datasetMib() {
      return first.guarantees(Guarantee.SEPARATE_DATASET)
          ? Math.min(DATASET_MIB, first.sizeMib())
          : first.sizeMib();
    }

    /** Rounds are numbered from 0. */
    Round round(int number) {
      long salt = ThreadLocalRandom.current().nextLong();
      if (programs.count() == 1) {
        return new Round(first, salt, null, known(first));
      }
      Programs.Drawn drawn = programs.after(1 + number % (programs.count() - 1));
      return new Round(drawn.pack(), salt, drawn.generateMs(), known(drawn.pack()));
    }

    /** Returns the hashes that the first launch must give. */
    private Vectors.Warp known(Pack pack) {
      Vectors.Warp warp = pack.vectors().at(pack.sizeMib()).getFirst();
      if (warp.datasetMib() == datasetMib() && !warp.hashes().isEmpty()) {
        return warp;
      }
      try (Reference reference = programs.reference(pack.algorithm().orElseThrow())) {
        return new Vectors.Warp(warp.header(), datasetMib(), warp.nonce(), warp.hashes())
            .computedBy(reference);
      }
    }
  }

  /**
   * One child process of a comparison. It keeps its latest output, to show if its compiler fails.
   */
  static final class CompilerProcess implements AutoCloseable {
    private static final int LINES_KEPT = 200;

    private final Deque<String> printed = new ArrayDeque<>();
    final Bench bench;
    private @Nullable PackHandle tables;

    /** {@code library} is the NVRTC that it is to use. */
    CompilerProcess(
        BindingName binding, @Nullable String library, ChildStarter.Caches caches, Progress user) {
      Map<String, String> variables =
          library == null ? Map.of() : Map.of(Installations.NVRTC_VARIABLE, library);
      Progress progress = Progress.of(this::keep, this::keep, user::working);
      bench = ChildStarter.JVMS.start(new Target(binding), caches, variables, progress);
    }

    /** Builds the pack's tables at the first call, and returns their handle. */
    PackHandle tablesOf(Pack first, int datasetMib) {
      if (tables == null) {
        PackHandle handle = bench.load(first);
        bench.call(new CompileTasks.BuildTables(handle, datasetMib));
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
}
