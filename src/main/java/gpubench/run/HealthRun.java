package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.Target;
import gpubench.child.task.DeviceTasks.FindFreeMemory;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.HealthTasks.MeasureBandwidth;
import gpubench.child.task.HealthTasks.MeasureTransfer;
import gpubench.child.task.HealthTasks.ReadRecords;
import gpubench.child.task.HealthTasks.TestMemory;
import gpubench.child.task.PackHandle;
import gpubench.child.task.SampleSize;
import gpubench.child.task.TimingTasks.RunLength;
import gpubench.child.task.TimingTasks.TimeLength;
import gpubench.device.CardFault;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Revision;
import gpubench.pack.Variant;
import gpubench.results.GateResult;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.health.Bandwidth;
import gpubench.results.health.Check;
import gpubench.results.health.Check.Name;
import gpubench.results.health.DriverRecords;
import gpubench.results.health.Health;
import gpubench.results.health.HealthRules;
import gpubench.results.health.MemoryFindings;
import gpubench.results.health.Transfer;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderWriter;
import gpubench.results.stored.StoredFolder;
import gpubench.run.process.ChildStarter;
import gpubench.run.process.SupervisedChild;
import gpubench.system.Progress;
import gpubench.system.Version;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The command {@code health} on one device. It runs the tests in turn, has {@link HealthRules}
 * judge each finding, and saves after each. A device that fails or hangs is faulty, and keeps its
 * findings. Any other failure, such as a missing compiler, ends the check without a verdict.
 */
public final class HealthRun extends StoredMeasurement {
  /** The usual time of everything but the sustained load. */
  public static final double OTHER_SECONDS = 20;

  // This hash's dataset is quick to build, and the CPU can recompute many of its hashes.
  private static final String LOAD_PACK = "hourly";

  private final String label;
  private final Path out;
  private final Target target;
  private final Instant started;
  private final Map<Name, Check> checks = new EnumMap<>(Name.class);
  private MemoryFindings memory;
  private @Nullable Bandwidth bandwidth;
  private DriverRecords recordsBefore = DriverRecords.NONE;
  private Name underWay = Name.MEMORY;
  private String status = Run.RUNNING;
  private @Nullable String error;

  public HealthRun(DeviceSession session, Target target, String label, Path out, Progress user) {
    super(session, user);
    this.target = target;
    this.label = label;
    this.out = out;
    started = session.starter.clock.now().truncatedTo(ChronoUnit.SECONDS);
    memory = MemoryFindings.notBegun(session.device);
    for (Name name : Name.values()) {
      checks.put(name, name.isUnknown("This check was not reached."));
    }
  }

  /** Throws only if there is no verdict. The folder keeps the findings however the check ends. */
  public void check(double loadSeconds) {
    phase(
        () -> {
          session.device.announce(log);
          startFolder();
          try {
            testEverything(loadSeconds);
          } catch (BenchException e) {
            session.close();
            concludeAfter(e);
          }
          session.close();
          complete();
        });
  }

  public synchronized Health result() {
    List<Check> all = List.copyOf(checks.values());
    Health.Verdict verdict = Health.Verdict.of(all, status.equals(Run.COMPLETE)).orElse(null);
    return new Health(
        status,
        verdict,
        Health.conclusion(verdict, all, session.device, started),
        error,
        label,
        started.toString(),
        session.device,
        memory,
        bandwidth,
        all,
        Version.current().version());
  }

  private void testEverything(double loadSeconds) {
    DeviceInfo device = session.device;
    Bench bench = open();
    recordsBefore = bench.call(new ReadRecords(device));
    // Faults in the driver's records are reported now. Those checks pass only at the final reading.
    keepProblems(HealthRules.records(recordsBefore, recordsBefore));
    keepProblems(List.of(HealthRules.otherUsers(signsOfOtherUse(), null)));

    test(Name.MEMORY, loadSeconds, () -> testMemory(bench));
    test(Name.TRANSFER, loadSeconds, () -> testTransfer(bench));
    test(Name.BANDWIDTH, loadSeconds, () -> testBandwidth(bench));
    test(Name.HASHES, loadSeconds, () -> hashUnderLoad(bench, loadSeconds));

    keep(HealthRules.records(recordsBefore, bench.call(new ReadRecords(device))));
  }

  /** Runs one test. Wrong data and a lack of memory leave the device fit for the next test. */
  private void test(Name name, double loadSeconds, Runnable work) {
    underWay = name;
    String progress =
        "step " + Text.word(name) + "\nraw_seconds_left " + Text.fixed(loadSeconds, 1) + "\n";
    save(() -> folder().put(StoredFolder.PROGRESS, progress));
    try {
      work.run();
    } catch (WrongResultsException e) {
      fail("The device computed a wrong result: " + firstSentence(e));
    } catch (OutOfMemoryException e) {
      keep(
          List.of(
              name.warns(
                  "Too little memory was free for the check '%s': %s",
                  Text.word(name), firstSentence(e))));
    }
  }

  private void testMemory(Bench bench) {
    Consumer<MemoryFindings> keepSoFar =
        soFar -> {
          save(() -> memory = soFar);
          keepProblems(List.of(HealthRules.memory(soFar, session.device)));
        };
    keepSoFar.accept(bench.call(new TestMemory(), keepSoFar));
    keep(List.of(HealthRules.memory(memory, session.device)));
  }

  private void testTransfer(Bench bench) {
    Transfer transfer = bench.call(new MeasureTransfer());
    keep(List.of(HealthRules.link(transfer), HealthRules.transfer(transfer, session.device)));
  }

  private void testBandwidth(Bench bench) {
    Bandwidth measured = bench.call(new MeasureBandwidth());
    save(() -> bandwidth = measured);
    keep(List.of(HealthRules.bandwidth(measured, session.device, false)));
  }

  private void hashUnderLoad(Bench bench, double seconds) {
    Pack pack = loadPackFor(bench.call(new FindFreeMemory()));
    PackHandle handle = bench.load(pack);
    GateResult gate = bench.call(new BuildAndGate(handle, Variant.DEFAULT));
    if (!gate.ok()) {
      fail("A hash kernel failed its test vectors: " + gate.firstFailure().orElseThrow() + ".");
      return;
    }
    SampleSize sample = SampleSize.ofTheMainRate(true, seconds);
    TimeLength load =
        new TimeLength(
            "hashing under load",
            handle,
            pack.sizeMib(),
            new RunLength(seconds, null),
            sample,
            null);
    // Should the device fail part-way, its heat or its limits may be the explanation.
    Rate rate = bench.call(load, soFar -> keepProblems(HealthRules.load(soFar)));
    keep(HealthRules.load(rate));
    keep(List.of(HealthRules.otherUsers(signsOfOtherUse(), rate.telemetry())));
    if (bandwidth != null && !rate.isTrusted()) {
      keep(List.of(HealthRules.bandwidth(bandwidth, session.device, true)));
    }
  }

  /** Returns the load's pack, with a smaller dataset if its own takes over half of the room. */
  private static Pack loadPackFor(long freeMib) {
    Pack pack = Packs.embedded(LOAD_PACK);
    long fittingMib = Long.highestOneBit(Math.max(1, freeMib / 2));
    return fittingMib >= pack.sizeMib()
        ? pack
        : Revision.of(pack, List.of(new Setting("the load", "dataset_mib=" + fittingMib)));
  }

  /**
   * Blames the device if the error is its own, and asks a new process for the driver's records,
   * which may explain a failure. Rethrows the error unless the verdict is now faulty.
   */
  private void concludeAfter(BenchException failure) {
    if (failure instanceof CardFault || SupervisedChild.isOfALaunch(failure)) {
      // A kernel's error keeps only its first sentence, since the rest is advice for pack authors.
      // A card's fault keeps its whole first line, which names the cause.
      String how = failure instanceof CardFault ? failure.firstLine() : firstSentence(failure);
      fail("During the check '" + Text.word(underWay) + "', " + how);
    }
    try (Bench bench = session.starter.start(target, ChildStarter.Caches.ON, log)) {
      keepProblems(HealthRules.records(recordsBefore, bench.call(new ReadRecords(session.device))));
    } catch (BenchException unread) {
      log.note("warning: cannot read the driver's records: " + unread.firstLine());
    }
    if (result().verdict() != Health.Verdict.FAULTY) {
      throw failure;
    }
  }

  private List<String> signsOfOtherUse() {
    Stream<String> before =
        session.signsOfUse().stream()
            .map(signs -> "The card was in use before the check began: " + signs + ".");
    Stream<String> beside =
        lock.sharing().stream().map(_ -> "Another gpubench used the device at the same time.");
    return Stream.concat(before, beside).toList();
  }

  /** Fails the check that is under way, and keeps any problem that it has found so far. */
  private synchronized void fail(String sentence) {
    Check soFar = requireNonNull(checks.get(underWay));
    String earlier = soFar.isAProblem() ? soFar.detail() + " " : "";
    keep(List.of(underWay.fails("%s%s", earlier, sentence)));
  }

  private void keep(List<Check> judged) {
    save(() -> judged.forEach(check -> checks.put(check.name(), check)));
  }

  private void keepProblems(List<Check> judged) {
    keep(judged.stream().filter(Check::isAProblem).toList());
  }

  private static String firstSentence(BenchException error) {
    return error.firstLine().replaceFirst("(?<=\\.) [A-Z].*", "");
  }

  @Override
  FolderWriter createFolder() {
    return FolderWriter.create(FolderKind.HEALTH, out, started, log);
  }

  @Override
  void putResults(FolderWriter files) {
    files.put(FolderKind.HEALTH.mainFile, Json.pretty(result()));
  }

  @Override
  void markEnded(String lastStatus, @Nullable BenchException failure) {
    status = lastStatus;
    error = failure == null ? null : failure.getMessage();
  }

  @Override
  void putLastFiles(FolderWriter files) {
    files.put("health.txt", String.join("\n", result().lines()) + "\n");
  }
}
