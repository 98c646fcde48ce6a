package gpubench.run.step;

import gpubench.child.kernel.LoadedPack;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.Task;
import gpubench.pack.Pack;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Reference;
import gpubench.results.step.CostsResult;
import gpubench.stats.Quantiles;
import gpubench.system.Progress;
import gpubench.system.error.UnavailableException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Times one hash on one CPU core, and notes how long the dataset took. */
public final class CostsStep implements Step<CostsResult> {
  @Option(
      names = "--costs",
      description = "Also time the dataset's build, and one hash on one CPU core. A study does.")
  private boolean asked;

  @Override
  public String name() {
    return "costs";
  }

  @Override
  public CostsResult pending(RunPlan plan) {
    return new CostsResult(null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return asked ? 1 : 0;
  }

  @Override
  public void run(StepContext context) {
    if (!asked) {
      return;
    }
    context
        .attempt(() -> save(context, new Describe(context.pack, context.plan.datasetMib())))
        .ifPresent(error -> context.missing(name(), error));
    CostsResult.Costs soFar = context.result(CostsResult.class).costs();
    if (soFar != null && context.pack.algorithm().isPresent()) {
      context
          .attempt(
              () ->
                  save(context, new TimeReference(context.pack, context.plan.datasetMib(), soFar)))
          .ifPresent(error -> context.missing("verification time", error));
    }
  }

  private void save(StepContext context, Task<CostsResult.Costs> task) {
    context.save(new CostsResult(context.timed(name(), task)));
  }

  /** Gives the costs that need no reference. */
  private record Describe(Pack pack, int datasetMib) implements Task<CostsResult.Costs> {
    @Override
    public CostsResult.Costs run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      return new CostsResult.Costs(
          loaded.reads(datasetMib).map(Algorithm.Reads::bytesPerHash).orElse(null),
          loaded.setup().latestBuild().orElse(null),
          null);
    }
  }

  /** Adds the time of one hash by the CPU reference to the costs so far. */
  private record TimeReference(Pack pack, int datasetMib, CostsResult.Costs soFar)
      implements Task<CostsResult.Costs> {
    private static final int MOST_SAMPLES = 25;
    private static final long PATIENCE_NANOS = 400_000_000;

    @Override
    public CostsResult.Costs run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      context.progress.working(Progress.Activity.of("timing the CPU reference"));
      CostsResult.Verification verification =
          loaded
              .withReference(this::time)
              .orElseThrow(() -> new UnavailableException(loaded.whyNoReference().orElseThrow()));
      return new CostsResult.Costs(soFar.bytesPerHash(), soFar.datasetBuild(), verification);
    }

    /** The raw run's checks have just warmed the reference up at this size. */
    private CostsResult.Verification time(Reference reference) {
      List<Double> samples = new ArrayList<>();
      long end = System.nanoTime() + PATIENCE_NANOS;
      do {
        long start = System.nanoTime();
        reference.hashes(
            pack.vectors().header(),
            (1L << 20) + (long) samples.size() * Reference.WARP,
            1,
            datasetMib);
        samples.add((System.nanoTime() - start) / 1e6);
      } while (samples.size() < MOST_SAMPLES && System.nanoTime() - end < 0);
      int together = reference.hashedTogether();
      return new CostsResult.Verification(
          pack.algorithm().orElseThrow().referenceName()
              + (together > 1 ? "; one hash needs its warp of " + together : ""),
          Quantiles.median(samples),
          samples);
    }
  }
}
