package gpubench.results.step;

import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.results.Trait;
import gpubench.stats.Quantiles;
import gpubench.text.Text;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The figures of {@code --costs}, which a run without that option does not have. */
public record CostsResult(@Nullable Costs costs) implements StepResult {
  /** Each is null where the pack has no stated reads, no set-up kernels or no reference. */
  public record Costs(
      @Nullable Long bytesPerHash,
      @Nullable DatasetBuild datasetBuild,
      @Nullable Verification verify) {}

  /** The times of single hashes on one core, by the reference of that name. */
  public record Verification(String reference, double medianMs, List<Double> samplesMs) {}

  @Override
  public void describe(Run run, Description out) {
    if (costs == null) {
      return;
    }
    Long bytes = costs.bytesPerHash;
    if (bytes != null) {
      out.trait(Trait.BYTES_PER_HASH, bytes.doubleValue(), _ -> Text.bytes(bytes), "");
      run.rate()
          .filter(Rate::isTrusted)
          .ifPresent(
              rate ->
                  out.trait(
                      Trait.GB_PER_S,
                      rate.mhashPerS() * bytes / 1e3,
                      value -> Text.figure(value, 0),
                      ""));
    }
    DatasetBuild build = costs.datasetBuild;
    if (build != null) {
      String size =
          build.datasetMib() == run.datasetMib()
              ? ""
              : " (at " + Text.size(build.datasetMib()) + ")";
      out.trait(Trait.DATASET_SECONDS, build.seconds(), seconds -> Text.figure(seconds, 1), size);
      out.findings.add(
          "The device builds the dataset in "
              + Text.figure(build.seconds(), 1)
              + " s"
              + size
              + ".");
    }
    Verification verify = costs.verify;
    if (verify != null) {
      out.trait(Trait.VERIFY_MS, verify.medianMs, millis -> Text.figure(millis, 0), "");
      out.traits.put(Trait.REFERENCE, new Trait.Value(verify.reference, verify.reference));
      out.findings.add(
          String.format(
              "One CPU core verifies a hash in %s ms (%s).",
              Text.figure(verify.medianMs, 0), verify.reference));
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    Rate rate = run.rate().orElse(null);
    if (costs != null && costs.bytesPerHash != null && rate != null) {
      check.bytesPerHash("costs.bytes_per_hash", costs.bytesPerHash, rate);
    }
    Optional.ofNullable(costs)
        .map(Costs::verify)
        .ifPresent(
            verify ->
                check.same(
                    "costs.verify.median_ms",
                    verify.medianMs,
                    verify.samplesMs.isEmpty() ? Double.NaN : Quantiles.median(verify.samplesMs)));
  }

  @Override
  public void write(StepFiles files) {
    Optional.ofNullable(costs).ifPresent(found -> files.addFigures("costs.txt", Outcome.of(found)));
  }

  /** The device's time in the set-up kernels, and the size of the dataset that they built. */
  public record DatasetBuild(double seconds, int datasetMib) {}
}
