package gpubench.figures;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import gpubench.child.task.ComparisonTasks.TimeInline;
import gpubench.child.task.GateTasks.GateKernel;
import gpubench.child.task.GateTasks.HashNonces;
import gpubench.child.task.SampleSize;
import gpubench.device.BindingName;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Shape;
import gpubench.pack.Variant;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Role;
import gpubench.results.Ceiling;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.InlineResult.Shortcut;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Measures gpubench against its yardsticks. Everything stays loaded and takes turns of about a
 * second, so that a noisy host falls on both sides of each ratio alike.
 */
@Command(
    name = "figures",
    description = "Rates against the probe, a C host and gather.c, in alternating pairs.")
final class Figures implements Callable<Integer> {

  private static final int TURNS_PER_PAIR = 6;
  private static final int BATCHES_PER_TURN = 2;
  private static final int EMPTY_LAUNCHES = 500;

  private static final int MOST_SWITCHES = 7;
  private static final int LINE_BYTES = 64;
  private static final int LINES_PER_ITEM = 8;

  @Option(names = "--pack", description = "The pack (genesis-mh).")
  private String packName = "genesis-mh";

  @Option(names = "--lane", description = "cuda or opencl (auto).")
  private Lane.@Nullable Name lane;

  @Option(names = "--device", description = "The device's number.")
  private @Nullable Integer index;

  @Option(names = "--pairs", description = "How many pairs (7).")
  private int pairs = 7;

  @Option(
      names = "--hosts",
      description = "The folder with the C hosts' sources, which drive only warpmix.")
  private @Nullable Path hosts;

  @Option(names = "--gather", description = "The built gather program, for a CPU device.")
  private @Nullable Path gather;

  @Option(
      names = "--rival",
      description = "Another pack of the same hash, or a program that prints its Mhash/s.")
  private @Nullable Path rivalPath;

  @Option(
      names = "--serve",
      description = "Measures the worker against the raw rate, and nothing else.")
  private boolean serve;

  @Option(
      names = "--serve-memory",
      description = "Measures the worker's memory over many jobs and programs, and nothing else.")
  private boolean serveMemory;

  @Option(
      names = "--inline",
      description = "Measures warpmix's inline kernel against the probe, and nothing else.")
  private boolean inline;

  private final Tally tally = new Tally();

  private final Map<String, Integer> batchByBinding = new HashMap<>();

  private Figures() {}

  static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    System.exit(
        new CommandLine(new Figures())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler(
                (thrown, _, _) -> {
                  BenchException error = BenchException.from(thrown);
                  System.err.println("figures: " + error.getMessage());
                  return error.exitStatus();
                })
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    Pack pack = Packs.find(packName, "--pack");
    if (pack.spec().reads() == null
        || pack.algorithm().filter(algorithm -> !inline || algorithm.cacheBytes() > 0).isEmpty()
        || pairs < 1) {
      throw new BadInputException(
          "give --pack a memory-hard pack, which for --inline has a cache, and --pairs at least"
              + " 1.");
    }
    if (serve || serveMemory) {
      measureTheWorker(pack);
    } else if (inline) {
      measureTheShortcut(pack);
    } else {
      measureTheKernel(pack);
    }
    tally.print();
    return 0;
  }

  private void measureTheWorker(Pack pack) throws IOException {
    try (GatedPack gated = start(BindingName.PANAMA, pack, Variant.DEFAULT)) {
      DeviceInfo device = gated.device();
      Variant tuned = gated.tune(Role.HONEST, pack.sizeMib());
      System.out.println(device.summary() + "; " + pack.name() + " as " + tuned);
      Rate one = gated.time(1);
      if (serve) {
        try (WorkerFigures worker = new WorkerFigures(packName, pack, device, tuned, tally)) {
          worker.againstTheRawRate(gated, one, pairs);
        }
      }
      try (WorkerFigures worker = new WorkerFigures(packName, pack, device, tuned, tally)) {
        if (serve) {
          worker.switches(one, Math.min(pairs, MOST_SWITCHES));
          worker.atTheEasiestTarget(Math.min(pairs, MOST_SWITCHES));
        }
        if (serveMemory) {
          worker.memory();
        }
      }
    }
  }

  /** The shortcut reads only the pack's cache table, so the probe runs at that table's size. */
  private void measureTheShortcut(Pack pack) {
    int cacheMib = (int) (pack.algorithm().orElseThrow().cacheBytes() >> 20);
    try (GatedPack gated = start(BindingName.PANAMA, pack, Variant.DEFAULT)) {
      DeviceInfo device = gated.device();
      gated.bench().call(new GateKernel(gated.handle(), Role.INLINE)).requirePassed(pack);
      Variant tuned = gated.tune(Role.INLINE, cacheMib);
      System.out.println(device.summary() + "; " + pack.name() + " inline as " + tuned);
      for (int pair = 0; pair < pairs; pair++) {
        gated.searchForTheProbe(cacheMib);
        Outcome<Shortcut> outcome =
            gated
                .bench()
                .call(
                    new TimeInline(gated.handle(), cacheMib, GatedPack.BATCHES, SampleSize.LEAST));
        Shortcut both =
            outcome
                .figures()
                .orElseThrow(() -> new WrongResultsException(requireNonNull(outcome.skipped())));
        double linesPerS = 1e6 * both.mhashPerS() * LINES_PER_ITEM * linesPerHash(pack);
        tally.note("inline, Mhash/s", both.mhashPerS());
        tally.note(
            "inline lines / probe",
            linesPerS / ceilingOf(gated.timeWithTheProbe(cacheMib)).readsPerS());
      }
    }
  }

  private void measureTheKernel(Pack pack) throws IOException {
    try (Rival rival = startRival(pack);
        GatedPack panama = start(BindingName.PANAMA, pack, Variant.DEFAULT)) {
      Variant tuned = panama.tune(Role.HONEST, pack.sizeMib());
      System.out.println(
          panama.device().summary()
              + "; "
              + pack.name()
              + " as "
              + tuned
              + "; "
              + pairs
              + " pairs");
      try (GatedPack jni = hosts == null ? null : start(BindingName.JNI, pack, tuned);
          CHost host = startHost(panama, tuned)) {
        for (int pair = 0; pair < pairs; pair++) {
          againstTheMemory(panama, rival);
          for (int turn = 0; turn < TURNS_PER_PAIR && jni != null; turn++) {
            againstC("panama", panama, host, turn % 2 == 0);
            againstC("jni", jni, host, turn % 2 == 0);
          }
        }
      }
    }
  }

  private void againstTheMemory(GatedPack gated, @Nullable Rival rival) throws IOException {
    Pack pack = gated.pack();
    int mib = pack.sizeMib();
    gated.searchForTheProbe(mib);
    Optional<Double> gathered = pack.usesPerHashMemory() ? Optional.empty() : gatherReadsPerS(mib);
    Rate rate = gated.timeWithTheProbe(mib);
    if (rival != null) {
      double theirs = rival.mhashPerS();
      tally.note("rival, Mhash/s", theirs);
      tally.note("hash / rival", rate.mhashPerS() / theirs);
    }
    Ceiling ceiling = ceilingOf(rate);
    tally.note("Mhash/s", rate.mhashPerS());
    tally.note("probe, million reads/s", ceiling.readsPerS() / 1e6);
    tally.note("streaming, GB/s", requireNonNull(ceiling.streamingGbPerS()));
    tally.note("hash reads / probe", ceiling.fraction());
    Optional.ofNullable(ceiling.streamingFraction())
        .ifPresent(share -> tally.note("hash bytes / streaming", share));
    if (gathered.isPresent()) {
      double readsPerS = gathered.get();
      tally.note("gather, million reads/s", readsPerS / 1e6);
      double overGather = 1e6 * rate.mhashPerS() * linesPerHash(pack) / readsPerS;
      tally.note("hash reads / gather", overGather);
      tally.note(
          "hash reads / the higher of probe and gather", Math.min(overGather, ceiling.fraction()));
      tally.note(
          "probe / gather",
          ceiling.readsPerS() * Math.ceilDiv(ceiling.readBytes(), LINE_BYTES) / readsPerS);
    }
  }

  private static Ceiling ceilingOf(Rate rate) {
    return rate.probed()
        .orElseThrow(() -> new StoppedException("the probe failed: " + rate.ceiling()));
  }

  // Each read of gather.c takes one cache line.
  private static long linesPerHash(Pack pack) {
    Algorithm.Reads reads = requireNonNull(pack.spec().reads());
    return Math.round(reads.perHash()) * Math.ceilDiv(reads.bytes(), LINE_BYTES);
  }

  private void againstC(String binding, GatedPack gated, @Nullable CHost host, boolean javaFirst)
      throws IOException {
    int batch =
        batchByBinding.computeIfAbsent(binding, _ -> gated.time(1).launches().batchNonces());
    CHost.Launches inC = host == null || javaFirst ? null : host.run(batch, BATCHES_PER_TURN);
    Rate rate = gated.time(BATCHES_PER_TURN);
    tally.note(binding + ": wall / events", rate.timing().wallMhashPerS() / rate.mhashPerS());
    tally.note(
        binding + ": one launch, microseconds",
        gated.bench().call(new GatedPack.EmptyLaunches(gated.handle(), EMPTY_LAUNCHES)));
    if (host == null) {
      return;
    }
    inC = inC != null ? inC : host.run(batch, BATCHES_PER_TURN);
    HashNonces same =
        new HashNonces(
            gated.handle(),
            Role.HONEST,
            gated.pack().sizeMib(),
            CHost.HEADER,
            inC.nonce(),
            Reference.WARP);
    if (!gated.bench().call(same).getFirst().equals(Text.hex(inC.hash()))) {
      throw new WrongResultsException("the C host's hash differs from gpubench's.");
    }
    tally.note(
        binding + ": wall rate / C host's",
        rate.timing().wallMhashPerS() / (1e3 * batch * BATCHES_PER_TURN / inC.nanos()));
    tally.note(
        "C: one launch, microseconds", host.run(0, EMPTY_LAUNCHES).nanos() / 1e3 / EMPTY_LAUNCHES);
  }

  private GatedPack start(BindingName binding, Pack pack, Variant variant) {
    return GatedPack.start(
        binding,
        new DeviceChoice(lane, index == null ? List.of() : List.of(index), false),
        pack,
        variant);
  }

  private @Nullable Rival startRival(Pack ours) {
    if (rivalPath == null) {
      return null;
    }
    if (Files.isRegularFile(rivalPath)) {
      return new Rival.OfProgram(rivalPath);
    }
    Pack pack = Packs.find(rivalPath.toString(), "--rival");
    if (!pack.algorithm().equals(ours.algorithm())
        || (!ours.usesPerHashMemory() && pack.sizeMib() != ours.sizeMib())) {
      throw Text.invalid("--rival", rivalPath.toString(), "a pack of " + ours.spec().summary());
    }
    GatedPack rival = start(BindingName.PANAMA, pack, Variant.DEFAULT);
    System.out.println("rival: " + pack.name() + " as " + rival.tune(Role.HONEST, pack.sizeMib()));
    return rival;
  }

  private @Nullable CHost startHost(GatedPack gated, Variant tuned) {
    if (hosts == null) {
      return null;
    }
    try {
      Shape shape = gated.pack().shapeFor(gated.device().features(), null, tuned, "tuning");
      List<String> flags = gated.bench().call(new GatedPack.CompilerFlags(gated.handle()));
      return new CHost(hosts, gated.device(), gated.pack(), shape, flags);
    } catch (IOException e) {
      System.out.println("no C host: " + e.getMessage());
      return null;
    }
  }

  /** Runs gather.c, and returns the higher of the two rates that it prints. */
  private Optional<Double> gatherReadsPerS(int mib) throws IOException {
    if (gather == null) {
      return Optional.empty();
    }
    Process process = new ProcessBuilder(gather.toString(), String.valueOf(mib), "6").start();
    return Pattern.compile("\\d+")
        .matcher(new String(process.getInputStream().readAllBytes(), UTF_8))
        .results()
        .map(number -> Double.valueOf(number.group()))
        .max(Comparator.naturalOrder());
  }
}
