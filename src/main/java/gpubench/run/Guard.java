package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.FindFreeMemory;
import gpubench.child.task.GateTasks.GateKernel;
import gpubench.child.task.GateTasks.HashNonces;
import gpubench.child.task.GuardTasks.AskTheReference;
import gpubench.child.task.GuardTasks.CompareHashes;
import gpubench.child.task.GuardTasks.Compared;
import gpubench.child.task.GuardTasks.Disagreement;
import gpubench.child.task.GuardTasks.FindDifferentAnswer;
import gpubench.child.task.GuardTasks.MeasureResources;
import gpubench.child.task.PackHandle;
import gpubench.child.task.PackTasks.Build;
import gpubench.child.task.PackTasks.StartReference;
import gpubench.child.task.PackTasks.StorePart;
import gpubench.device.Feature;
import gpubench.device.KernelResources;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.results.Rate;
import gpubench.results.compare.GuardResult;
import gpubench.results.compare.GuardResult.Compiled;
import gpubench.results.compare.GuardResult.Difference;
import gpubench.results.compare.GuardResult.Relative;
import gpubench.results.compare.GuardResult.Verdict;
import gpubench.run.process.SupervisedChild;
import gpubench.run.step.FailedGate;
import gpubench.run.step.Turns;
import gpubench.stats.Ratio;
import gpubench.system.Progress;
import gpubench.system.Shell;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.RefusalException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The command {@code guard}. It gates NEW's kernels and OLD's hash kernel, and compares their
 * hashes. It then times the two in {@link Turns}, until the verdict is sure or the time is up.
 */
public final class Guard {
  private static final double SHARE_FOR_COMPARING = 0.25;
  private static final double LONGEST_COMPARING_SECONDS = 10;
  // One short burst of other work on the host could distort all of the first few pairs.
  private static final int LEAST_PAIRS = 30;
  private static final int HALF_STORED_PPM = 500_000;
  private static final int DIFFERENCES_LISTED = 5;

  /** A pack, and the options of {@code gpubench hash} that select this pack and the device. */
  public record Candidate(Pack pack, List<String> hashOptions) {}

  /** {@code threshold} is the share by which NEW may be slower. */
  public record Plan(
      Candidate old,
      Candidate changed,
      Variant variant,
      int datasetMib,
      double threshold,
      double seconds) {}

  private final Plan plan;
  private final DeviceSession session;
  private final Progress progress;
  private Compared compared = new Compared(0, null, 0, List.of());
  private @Nullable Compiled oldCompiled;
  private @Nullable Compiled newCompiled;

  public Guard(Plan plan, DeviceSession session, Progress progress) {
    this.plan = plan;
    this.session = session;
    this.progress = progress;
  }

  /** Throws if there can be no verdict, as when the packs are different hashes. */
  public GuardResult run() {
    DeviceLock lock = new DeviceLock(session.device, session.starter.environment);
    try {
      Bench bench = session.open(lock, progress);
      PackHandle changed = bench.load(plan.changed.pack);
      PackHandle old = bench.load(plan.old.pack, changed);
      requireTheSameHash(bench, new FindDifferentAnswer(old, changed));
      return judge(
          new Turns.Side(bench, old, plan.datasetMib),
          new Turns.Side(bench, changed, plan.datasetMib));
    } finally {
      lock.release();
    }
  }

  private void requireTheSameHash(Bench bench, FindDifferentAnswer search) {
    Pack old = plan.old.pack;
    Pack changed = plan.changed.pack;
    String difference;
    if (old.vectors().headerBytes() != changed.vectors().headerBytes()) {
      difference =
          "their headers have "
              + old.vectors().headerBytes()
              + " and "
              + changed.vectors().headerBytes()
              + " bytes";
    } else if (old.sizeMib() != changed.sizeMib()) {
      difference = "their sizes are " + old.sizeMib() + " and " + changed.sizeMib() + " MiB";
    } else {
      difference =
          bench
              .call(search)
              .replaceFirst(
                  "^(nonce \\w+): expected (\\w+), got",
                  "their references or vectors give different answers for $1: $2 and");
    }
    if (!difference.isEmpty()) {
      throw new BadInputException(
          "OLD and NEW are not the same hash, since %s. To compare different hashes, use 'gpubench"
              + " study'.",
          difference);
    }
  }

  private GuardResult judge(Turns.Side old, Turns.Side changed) {
    Bench bench = changed.bench();
    long freeMib = bench.call(new FindFreeMemory());
    newCompiled = compile(plan.changed.pack, changed);
    Optional<String> failure = failureOfNew(() -> gateEveryKernel(changed));
    if (failure.isPresent()) {
      return result(Verdict.WRONG, failure.get(), null, List.of());
    }
    changed.begin();
    long leftMib = bench.call(new FindFreeMemory());
    boolean fit =
        plan.changed.pack.sharesDatasetWith(plan.old.pack)
            || Turns.MEMORY_MARGIN * (freeMib - leftMib) <= leftMib;
    Turns turns = new Turns(changed, old, !fit);
    turns.makeRoomFor(old);
    oldCompiled = compile(plan.old.pack, old);
    GateResult gate = bench.call(new GateKernel(old.pack(), Role.HONEST, plan.datasetMib));
    if (!gate.ok()) {
      throw oldIsWrong(gate.firstFailure().orElseThrow());
    }
    progress.note("gate: both packs pass");

    long start = session.starter.clock.nanos();
    double seconds = Math.min(LONGEST_COMPARING_SECONDS, SHARE_FOR_COMPARING * plan.seconds);
    compared =
        bench.call(new CompareHashes(old.pack(), changed.pack(), plan.datasetMib, seconds, fit));
    if (compared.differing() > 0) {
      List<Difference> differences =
          compared.first().stream()
              .limit(DIFFERENCES_LISTED)
              .map(each -> examine(each, old, changed, turns))
              .toList();
      String count = Text.count(compared.differing(), "nonce", "nonces");
      return result(
          Verdict.WRONG,
          "OLD and NEW disagree on " + count + ". The comparison stopped there.",
          null,
          differences);
    }
    progress.note("comparison: no difference among " + compared.nonces() + " nonces");
    return time(old, changed, turns, start);
  }

  private GuardResult time(Turns.Side old, Turns.Side changed, Turns turns, long start) {
    turns.makeRoomFor(old);
    old.begin();
    turns.makeBatchesEquallyLong();
    List<Double> ratios =
        turns.takePairsUntil(
            soFar ->
                session.starter.clock.secondsSince(start) >= plan.seconds
                    || (soFar.size() >= LEAST_PAIRS && verdictOf(soFar) != Verdict.UNCLEAR));
    if (ratios.isEmpty()) {
      return result(
          Verdict.UNCLEAR,
          agreement() + ", but the time ran out before the first turn.",
          null,
          List.of());
    }
    List<Rate> rates = new ArrayList<>();
    try {
      rates.add(turns.checkedRate(changed));
    } catch (WrongResultsException e) {
      return result(
          Verdict.WRONG, "While it was timed, NEW failed a " + e.firstLine(), null, List.of());
    }
    rates.add(turns.checkedRate(old));
    Relative relative =
        Ratio.ofPairsSoFar(ratios)
            .map(ratio -> new Relative(ratio, true, ratios.size()))
            .orElse(null);
    Optional<String> doubt =
        rates.stream().flatMap(rate -> Stream.ofNullable(rate.caveats().doubtful())).findFirst();
    if (doubt.isPresent()) {
      return result(
          Verdict.UNCLEAR,
          agreement() + ", but the rates cannot be trusted, since " + doubt.get() + ".",
          null,
          List.of());
    }
    Verdict verdict = verdictOf(ratios);
    if (verdict == Verdict.OK && comparedNoHit()) {
      return result(
          Verdict.UNCLEAR,
          agreement()
              + ". NEW is fast enough. To compare hashes, give both packs an easier target.",
          relative,
          List.of());
    }
    String allowed = "the threshold of " + Text.plain(100 * plan.threshold, 2) + "%";
    String finding =
        switch (verdict) {
          case OK -> "and NEW is not slower than OLD by more than " + allowed;
          case SLOWER ->
              "but NEW is slower than OLD, by an estimated "
                  + Text.fixed(100 * (1 - requireNonNull(relative).median().ratio()), 1)
                  + "%, which exceeds "
                  + allowed;
          default ->
              "but the time ran out before it was sure whether NEW is slower than OLD by more than "
                  + allowed;
        };
    String pairs = "That rests on " + Text.count(ratios.size(), "pair", "pairs") + " of turns.";
    return result(verdict, agreement() + ", " + finding + ". " + pairs, relative, List.of());
  }

  /** Says what the comparison has shown, as the start of a sentence. */
  private String agreement() {
    if (comparedNoHit()) {
      return "NEW passes its gate; no hash was compared, since neither kernel listed a hit";
    }
    return compared.comparedHits() == null ? "The hashes agree" : "The hits agree";
  }

  private boolean comparedNoHit() {
    return Objects.equals(compared.comparedHits(), 0L);
  }

  private Verdict verdictOf(List<Double> ratios) {
    return Ratio.ofPairsSoFar(ratios)
        .map(ratio -> Verdict.of(ratio, plan.threshold))
        .orElse(Verdict.UNCLEAR);
  }

  /** Builds the pack's set-up and its hash, and notes what the hash's compile took and made. */
  private Compiled compile(Pack pack, Turns.Side side) {
    side.bench().call(new StartReference(side.pack()));
    side.bench().call(new Build(side.pack(), Role.FILL, Variant.DEFAULT));
    double millis = side.bench().call(new Build(side.pack(), Role.HONEST, plan.variant));
    KernelResources resources = null;
    if (pack.shapes().stream().anyMatch(shape -> shape.requires() == Feature.CUDA)) {
      try {
        resources =
            side.bench().call(new MeasureResources(pack, plan.variant)).stream()
                .reduce(KernelResources::with)
                .orElse(null);
      } catch (RefusalException e) {
        progress.note("warning: no count of registers, since " + e.getMessage());
      }
    }
    return new Compiled(Packs.title(pack), pack.sha256(), millis, resources);
  }

  /** Throws if the hash or one of its shortcuts fails the gate. */
  private void gateEveryKernel(Turns.Side side) {
    Pack pack = plan.changed.pack;
    Bench bench = side.bench();
    for (Role role : pack.roles(session.device.lane())) {
      if (role.equals(Role.FILL)) {
        continue;
      }
      if (!role.equals(Role.HONEST)) {
        bench.call(new Build(side.pack(), role, Variant.DEFAULT));
        bench.call(new StorePart(side.pack(), HALF_STORED_PPM));
      }
      GateResult gate = bench.call(new GateKernel(side.pack(), role, plan.datasetMib));
      try {
        FailedGate.requirePassed(gate, pack, bench, side.pack(), role);
        if (role.equals(Role.HONEST)) {
          ProgramGates.withOtherParameters(gate, pack, bench, side.pack()).requirePassed(pack);
        }
      } catch (WrongResultsException e) {
        throw e.withMessage(
            "The %s kernel of NEW is wrong: %s",
            role.equals(Role.HONEST) ? "hash" : role.name(), e.getMessage());
      }
    }
    // This frees the partial kernel's copy of the dataset.
    bench.call(new StorePart(side.pack(), 0));
  }

  /** A kernel that crashes or hangs in its gate has failed it too. */
  private static Optional<String> failureOfNew(Runnable gate) {
    try {
      gate.run();
      return Optional.empty();
    } catch (WrongResultsException e) {
      return Optional.of(e.getMessage());
    } catch (StoppedException e) {
      if (!SupervisedChild.isOfALaunch(e)) {
        throw e;
      }
      return Optional.of("A kernel of NEW did not survive its gate: " + e.firstLine());
    }
  }

  private static BenchException oldIsWrong(String failure) {
    return new BadInputException(
        "OLD fails its gate (%s), so NEW cannot be compared with it. NEW has passed. Give an OLD"
            + " that passes 'gpubench gate'.",
        failure);
  }

  /** Asks a reference which side is wrong, and tries whether the command {@code hash} shows it. */
  private Difference examine(Disagreement found, Turns.Side old, Turns.Side changed, Turns turns) {
    Bench bench = changed.bench();
    String reference =
        Stream.of(changed, old)
            .map(
                side ->
                    bench.call(
                        new AskTheReference(
                            side.pack(), plan.datasetMib, found.header(), found.nonce())))
            .filter(hash -> !hash.isEmpty())
            .findFirst()
            .orElse("");
    boolean oldIsWrong = Disagreement.contradicts(found.old(), reference);
    boolean newIsWrong = Disagreement.contradicts(found.changed(), reference);
    String finding;
    if (oldIsWrong || newIsWrong) {
      finding =
          "By the reference, "
              + (oldIsWrong && newIsWrong ? "both are" : oldIsWrong ? "OLD is" : "NEW is")
              + " wrong.";
    } else {
      finding =
          reference.isEmpty()
              ? "Neither pack has a reference that could say which is wrong."
              : "The reference cannot say which is wrong.";
    }
    boolean blamesOld = oldIsWrong && !newIsWrong;
    Turns.Side suspect = blamesOld ? old : changed;
    String given = blamesOld ? found.old() : found.changed();
    if (Disagreement.isAHash(given)) {
      turns.makeRoomFor(suspect);
      String alone =
          bench
              .call(
                  new HashNonces(
                      suspect.pack(),
                      Role.HONEST,
                      plan.datasetMib,
                      found.header(),
                      found.nonce(),
                      1))
              .getFirst();
      finding +=
          alone.equals(given)
              ? ""
              : " The command below uses a small launch, in which "
                  + (blamesOld ? "OLD" : "NEW")
                  + " gives a different hash from the one above. So the fault depends on the"
                  + " nonce's place in a launch, or on timing.";
    }
    List<String> command = new ArrayList<>(List.of("gpubench", "hash"));
    command.addAll((blamesOld ? plan.old : plan.changed).hashOptions);
    command.addAll(List.of("--header", found.header(), "--nonce", "0x" + Text.hex(found.nonce())));
    return new Difference(
        found.header(),
        Text.hex(found.nonce()),
        found.old(),
        found.changed(),
        reference.isEmpty() ? null : reference,
        finding,
        Shell.words(command));
  }

  private GuardResult result(
      Verdict verdict,
      String conclusion,
      @Nullable Relative relative,
      List<Difference> differences) {
    return new GuardResult(
        verdict,
        conclusion,
        relative,
        compared.nonces(),
        compared.comparedHits(),
        differences,
        oldCompiled,
        newCompiled,
        session.device);
  }
}
