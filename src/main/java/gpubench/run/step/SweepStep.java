package gpubench.run.step;

import gpubench.child.task.PackTasks.FindRoom;
import gpubench.pack.Pack;
import gpubench.results.MainRate;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.Knee;
import gpubench.results.step.SweepResult;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Times each size of the sweep, and one more inside the cache. */
public final class SweepStep implements Step<SweepResult> {

  @Option(
      names = "--sweep",
      converter = Sizes.Reader.class,
      paramLabel = "A,B,...",
      description =
          "Sweep sizes in MiB, auto or none (64,128,256,512,1024; for the memory of one hash,"
              + " 1,4,16,64,256).")
  private @Nullable Sizes asked;

  @Override
  public String name() {
    return "sweep";
  }

  @Override
  public SweepResult pending(RunPlan plan) {
    return SweepResult.pending(sizes(plan).mib());
  }

  @Override
  public Map<String, Object> options(RunPlan plan) {
    return Map.of("sweep", sizes(plan).isAutomatic() ? "auto" : sizes(plan).mib());
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return sizes(plan).usualCount() * Step.super.usualSeconds(plan);
  }

  @Override
  public int largestDatasetMib(StepContext context) {
    Optional.ofNullable(asked)
        .flatMap(Sizes::question)
        .ifPresent(question -> context.log.note("warning: " + question));
    int room = context.bench.call(new FindRoom(context.handle));
    Sizes sizes = sizes(context.plan);
    List<Integer> chosen =
        !sizes.isAutomatic()
            ? sizes.mib()
            : context.pack.usesPerHashMemory()
                ? Sizes.EVERY_DOUBLING.suiting(context.pack).mib()
                : Sizes.automatic(context.device.cacheKib(), room);
    context.save(SweepResult.pending(chosen));
    return chosen.stream()
        .filter(mib -> mib <= room && context.pack.objectionTo(mib).isEmpty())
        .reduce(0, Math::max);
  }

  @Override
  public void run(StepContext context) {
    Pack pack = context.pack;
    SweepResult result = context.result(SweepResult.class);
    List<SizeTiming.Size> timed = new ArrayList<>();
    for (int mib : result.sizes()) {
      Optional<String> objection = pack.objectionTo(mib);
      if (objection.isPresent()) {
        String step = SweepResult.nameOf(mib);
        result =
            result.with(
                mib,
                wasAskedFor(pack, result.sizes())
                    ? context.missing(step, objection.get())
                    : context.skip(step, objection.get()));
      } else {
        timed.add(new SizeTiming.Size(SweepResult.nameOf(mib), mib, false));
      }
    }
    // A sweep's sizes may all miss the cache. The user did not ask for this one, so it is optional.
    int inCache = Sizes.insideTheCache(context.device.cacheKib());
    Optional<String> whyNotInCache = reasonToSkip(pack, inCache, result.sizes());
    if (whyNotInCache.isEmpty()) {
      timed.add(new SizeTiming.Size(SweepResult.IN_CACHE, inCache, true));
    }
    context.save(
        whyNotInCache.map(Outcome::<Rate>ofSkipped).map(result::withInCache).orElse(result));
    new SizeTiming(context, pack, timed, (mib, rate) -> save(context, mib, rate)).run(name());
    context
        .result(SweepResult.class)
        .knee()
        .figures()
        .ifPresent(knee -> context.log.note(inWords(knee, context.device.cacheKib())));
  }

  private static void save(StepContext context, int mib, Outcome<Rate> rate) {
    SweepResult before = context.result(SweepResult.class);
    SweepResult after =
        before.sizes().contains(mib) ? before.with(mib, rate) : before.withInCache(rate);
    context.save(after.withKnee(context.result(MainRate.class).rate()));
  }

  /**
   * Whether the user named these sizes, or asked for an automatic sweep that the pack rules out.
   */
  private boolean wasAskedFor(Pack pack, List<Integer> sizes) {
    return asked != null
        && (!asked.isAutomatic()
            || sizes.stream().allMatch(mib -> pack.objectionTo(mib).isPresent()));
  }

  private Sizes sizes(RunPlan plan) {
    return (asked != null
            ? asked
            : plan.pack().usesPerHashMemory() ? Sizes.OF_ONE_HASH : Sizes.OF_A_DATASET)
        .suiting(plan.pack());
  }

  private static Optional<String> reasonToSkip(Pack pack, int mib, List<Integer> swept) {
    if (pack.usesPerHashMemory()) {
      return Optional.of("the hashes share no dataset that a cache could hold");
    }
    if (swept.isEmpty()) {
      return Optional.of("no sweep was asked for");
    }
    if (swept.getFirst() <= mib) {
      return Optional.of("the sweep starts inside the cache");
    }
    if (pack.objectionTo(mib).isEmpty()
        && pack.algorithm().isEmpty()
        && pack.vectors().at(mib).isEmpty()) {
      return Optional.of("the pack has no reference, and no vectors at " + mib + " MiB");
    }
    return pack.objectionTo(mib);
  }

  private static String inWords(Knee knee, long cacheKib) {
    return String.format(
            "sweep: the knee is between %s and %s MiB, and the rate falls %s times in all",
            knee.fromMib(), knee.toMib(), Text.fixed(knee.fall(), 1))
        + (cacheKib == 0
            ? ""
            : "; the device reports a cache of " + Text.figure(cacheKib / 1024.0, 0) + " MiB");
  }
}
