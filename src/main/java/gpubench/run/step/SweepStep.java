package gpubench.run.step;

import gpubench.child.task.PackTasks.FindRoom;
import gpubench.pack.Pack;
import gpubench.results.MainRate;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.step.Fall.Knee;
import gpubench.results.step.SweepResult;
import gpubench.run.step.SizeTiming.WantedSize;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Times the honest kernel at each dataset size of the sweep, and at one size that fits in the
 * device cache. The fall between them shows how much the hash depends on the memory.
 */
record SweepStep(String name) implements Step {

  @Override
  public SweepResult pending(RunPlan plan) {
    return SweepResult.pending(plan.sweep().mib());
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return plan.sweep().usualCount() * Step.super.usualSeconds(plan);
  }

  @Override
  public int largestDatasetMib(StepContext context) {

    int room = context.bench.call(new FindRoom(context.handle));
    SweepSizes sizes = context.plan.sweep();
    List<Integer> chosen = sizes.mib();
    if (sizes.isAutomatic()) {
      chosen =
          context.pack.usesPerHashMemory()
              ? SweepSizes.EVERY_DOUBLING.suiting(context.pack).mib()
              : SweepSizes.automatic(context.device.cacheKib(), room);
    }
    context.save(SweepResult.pending(chosen));
    return chosen.stream()
        .filter(mib -> mib <= room && context.pack.objectionTo(mib).isEmpty())
        .reduce(0, Math::max);
  }

  @Override
  public void run(StepContext context) {
    Pack pack = context.pack;
    SweepResult result = context.result(SweepResult.class);
    List<WantedSize> timed = new ArrayList<>();
    boolean asked = wasAskedFor(context.plan, result.sizes());
    for (int mib : result.sizes()) {
      String step = SweepResult.nameOf(mib);
      String objection = pack.objectionTo(mib).orElse(null);
      if (objection == null) {
        timed.add(new WantedSize(step, mib, false));
      } else {
        result =
            result.with(
                mib, asked ? context.missing(step, objection) : context.skip(step, objection));
      }
    }
    // All the sweep's sizes may exceed the device cache, so one smaller size is added. The user did
    // not ask for it, so the pack may refuse it.
    int inCache = SweepSizes.insideTheCache(context.device.cacheKib());
    Optional<String> whyNotInCache = reasonToSkip(pack, inCache, result.sizes());
    if (whyNotInCache.isEmpty()) {
      timed.add(new WantedSize(SweepResult.IN_CACHE, inCache, true));
    } else {
      result = result.withInCache(Outcome.ofSkipped(whyNotInCache.get()));
    }
    context.save(result);
    new SizeTiming(context, pack, timed, (mib, rate) -> save(context, mib, rate)).run(name);
    Optional<Knee> knee = context.result(SweepResult.class).knee().figures();
    knee.ifPresent(found -> context.log.note(inWords(found, context.device.cacheKib())));
  }

  private static void save(StepContext context, int mib, Outcome<Rate> rate) {
    SweepResult before = context.result(SweepResult.class);
    SweepResult after =
        before.sizes().contains(mib) ? before.with(mib, rate) : before.withInCache(rate);
    context.save(after.withKnee(context.result(MainRate.class).rate()));
  }

  /** Whether the user named these sizes, or asked for automatic ones that are all ruled out. */
  private static boolean wasAskedFor(RunPlan plan, List<Integer> sizes) {
    SweepSizes asked = plan.later().sweep();
    return asked != null
        && (!asked.isAutomatic()
            || sizes.stream().allMatch(mib -> plan.pack().objectionTo(mib).isPresent()));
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
    String cache =
        "; the device reports a last-level cache of " + Text.figure(cacheKib / 1024.0, 0) + " MiB";
    return String.format(
        "sweep: the knee is between %s and %s MiB, and the rate falls %s times in all%s",
        knee.fromMib(), knee.toMib(), Text.fixed(knee.fall(), 1), cacheKib == 0 ? "" : cache);
  }
}
