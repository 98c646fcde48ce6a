package gpubench.results.step;

import gpubench.results.Ceiling;
import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.Metric;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.Tag;
import gpubench.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The figures of {@code --costs}, or null for a run without that option. */
public record CostsResult(@Nullable Costs costs) implements StepResult {
  /** A part is null if the pack states no reads, has no set-up kernels or has no reference. */
  public record Costs(
      @Nullable Long bytesPerHash,
      @Nullable DatasetBuild datasetBuild,
      @Nullable Verification verify) {}

  /** The device's time in the set-up kernels, and the size of the dataset that they built. */
  public record DatasetBuild(double seconds, int datasetMib) {}

  /** The time that the named reference takes for a single hash on one CPU core. */
  public record Verification(String reference, double medianMs, List<Double> samplesMs) {}

  @Override
  public void describe(Run run, List<Description.Part> out) {
    if (costs == null) {
      return;
    }
    Long bytes = costs.bytesPerHash;
    if (bytes != null) {
      out.add(Metric.of(Tag.BYTES_PER_HASH, bytes.doubleValue()));
      run.rate()
          .filter(Rate::isTrusted)
          .ifPresent(rate -> out.add(Metric.of(Tag.GB_PER_S, rate.mhashPerS() * bytes / 1e3)));
    }
    DatasetBuild build = costs.datasetBuild;
    if (build != null) {
      boolean sameSize = build.datasetMib == run.datasetMib();
      String size = sameSize ? "" : " (at " + Text.size(build.datasetMib) + ")";
      String sentence =
          "The device builds the dataset in " + Text.figure(build.seconds, 1) + " s" + size + ".";
      out.add(Metric.of(Tag.DATASET_SECONDS, build.seconds).marked(size).saying(sentence));
    }
    Verification verify = costs.verify;
    if (verify != null) {
      String millis = Text.figure(verify.medianMs, 0);
      String sentence = "One CPU core verifies a hash in " + millis + " ms (" + verify.reference;
      out.add(Metric.of(Tag.VERIFY_MS, verify.medianMs).saying(sentence + ")."));
      out.add(Metric.ofText(Tag.REFERENCE, "reference", verify.reference));
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    if (costs == null) {
      return;
    }
    Rate rate = run.rate().orElse(null);
    Ceiling ceiling = rate == null ? null : rate.probed().orElse(null);
    if (costs.bytesPerHash != null && rate != null && ceiling != null && ceiling.fraction() != 0) {
      double derived = ceiling.bytesPerHash(rate.mhashPerS() * 1e6);
      check.same("costs.bytes_per_hash", costs.bytesPerHash.doubleValue(), derived);
    }
    if (costs.verify != null) {
      check.median("costs.verify.median_ms", costs.verify.medianMs, costs.verify.samplesMs);
    }
  }

  @Override
  public void write(StepFiles files) {
    if (costs != null) {
      files.addFigures("costs.txt", Outcome.of(costs));
    }
  }
}
