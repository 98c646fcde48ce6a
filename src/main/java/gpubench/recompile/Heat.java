package gpubench.recompile;

import static java.util.Objects.requireNonNull;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Progress;
import gpubench.binding.Binding;
import gpubench.child.ChildBench;
import gpubench.compiler.Recompiler;
import gpubench.device.Feature;
import gpubench.pack.Shape;
import gpubench.result.Compiler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The entries of one pack and architecture, taking turns. Each compiler has a process of its own,
 * so that it has a first compile and its failure costs no other. The CUDA ones need no context: one
 * more process for each binding loads their code.
 */
final class Heat implements AutoCloseable {
  private final Plan plan;
  private final Recompiler.Places places;
  private final List<Entry> entries;
  private final Rounds rounds;
  private final boolean cached;
  private final Progress progress;
  private final Map<Entry, Station> compilers = new HashMap<>();
  private final Map<Binding.Name, Station> loaders = new EnumMap<>(Binding.Name.class);

  /** With {@code cached}, every round has the same source and the caches are on. */
  Heat(
      Plan plan,
      Recompiler.Places places,
      List<Entry> entries,
      Rounds rounds,
      boolean cached,
      Progress progress) {
    this.plan = plan;
    this.places = places;
    this.entries = new ArrayList<>(entries);
    this.rounds = rounds;
    this.cached = cached;
    this.progress = progress;
  }

  void run() {
    forEachEntry(this::startCompiler);
    Rounds.Round round = null;
    for (int number = 0; number <= plan.samples() && !entries.isEmpty(); number++) {
      round = round != null && cached ? round : rounds.round(number);
      runRound(round, number);
      // So that no compiler always follows the same one's leftovers in the CPU's caches.
      Collections.rotate(entries, -1);
    }
  }

  @Override
  public void close() {
    compilers.values().forEach(Station::close);
    loaders.values().forEach(Station::close);
  }

  private void runRound(Rounds.Round round, int number) {
    forEachEntry(
        entry -> {
          progress.working(
              Progress.Activity.of(
                  entry.pack.name()
                      + ", "
                      + entry.title()
                      + (cached ? ", cached " : ", cold ")
                      + (number + 1)
                      + " of "
                      + (plan.samples() + 1)));
          Entry.Sample sample = sample(entry, round, !cached && number == plan.samples());
          if (number > 0) {
            (cached ? entry.cached : entry.cold).add(sample);
          } else if (!cached) {
            entry.first = sample;
          }
        });
  }

  private void forEachEntry(Consumer<Entry> step) {
    for (Entry entry : List.copyOf(entries)) {
      try {
        step.accept(entry);
      } catch (BenchException e) {
        entries.remove(entry);
        drop(entry, e);
      }
    }
  }

  private void drop(Entry entry, BenchException cause) {
    List<String> log = new ArrayList<>(entry.log);
    Optional.ofNullable(compilers.remove(entry))
        .ifPresent(
            station -> {
              station.close();
              log.addAll(station.takePrinted());
            });
    entry.log = log.stream().filter(line -> !cause.getMessage().contains(line.strip())).toList();
    entry.problem = cause;
  }

  private void startCompiler(Entry entry) {
    Station station = new Station(entry.binding, entry.library, caches(), progress);
    compilers.put(entry, station);
    if (entry.route == Route.OPENCL) {
      station.open(requireNonNull(entry.device));
      return;
    }
    Recompiler.Tool tool =
        station
            .recompiler()
            .chooseCompiler(
                entry.route == Route.NVCC ? Compiler.NVCC : Compiler.NVRTC,
                entry.architecture,
                cached,
                plan.patienceSeconds());
    entry.tool = tool;
    if (entry.notLaunched == null) {
      entry.notLaunched =
          requireNonNull(places.card()).objectionTo(tool.version(), entry.target()).orElse(null);
    }
  }

  private Entry.Sample sample(Entry entry, Rounds.Round round, boolean withFacts) {
    Station compiler = requireNonNull(compilers.get(entry));
    compiler.takePrinted();
    boolean openCl = entry.route == Route.OPENCL;
    Shape shape =
        plan.shapeFor(
            round.pack(), openCl ? requireNonNull(entry.device).features() : List.of(Feature.CUDA));
    Recompiler.Attempt attempt =
        new Recompiler.Attempt(round.pack(), shape, round.salt(), plan.patienceSeconds());
    Recompiler.Compiled compiled =
        openCl
            ? compiler.recompiler().compileForOpenCl(attempt)
            : compiler.recompiler().compileForCuda(attempt, entry.target());
    if (withFacts) {
      entry.binaryBytes = compiled.bytes();
      entry.registers = compiled.registers();
    }
    Station loader = openCl ? compiler : loaderFor(entry).orElse(null);
    if (loader == null) {
      return new Entry.Sample(round.generateMs(), compiled.millis(), null, null);
    }
    try {
      loader.needTables(entry.pack, rounds.datasetMib());
      Recompiler.Launched launched =
          loader.recompiler().firstHash(attempt, compiled.image(), round.known(), withFacts);
      if (launched.binary() != null) {
        entry.binaryBytes = launched.binary().bytes();
        entry.registers = launched.binary().registers();
      }
      return new Entry.Sample(
          round.generateMs(), compiled.millis(), launched.loadMs(), launched.firstHashMs());
    } catch (BenchException e) {
      // The others must not inherit a ruined context, or a dataset that this kernel wrote into.
      if (loaders.remove(entry.binding, loader)) {
        loader.close();
        entry.log = loader.takePrinted();
      }
      throw e;
    }
  }

  /** None where the card cannot take the entry's code, or cannot be had. */
  private Optional<Station> loaderFor(Entry entry) {
    if (entry.notLaunched != null) {
      return Optional.empty();
    }
    if (!loaders.containsKey(entry.binding)) {
      Station loader = new Station(entry.binding, entry.library, caches(), progress);
      try {
        loader.open(requireNonNull(places.cuda()));
        loader.needTables(entry.pack, rounds.datasetMib());
      } catch (BenchException e) {
        loader.close();
        // Samples with and without the later stages must not be mixed.
        if (entry.first != null || e.failure() == Failure.STOPPED) {
          throw e;
        }
        entry.notLaunched = e.firstLine();
        return Optional.empty();
      }
      loaders.put(entry.binding, loader);
    }
    entry.device = places.cuda();
    return Optional.ofNullable(loaders.get(entry.binding));
  }

  private ChildBench.Caches caches() {
    return cached ? ChildBench.Caches.PRIVATE : ChildBench.Caches.OFF;
  }
}
