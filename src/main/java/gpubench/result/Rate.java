package gpubench.result;

import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.telemetry.Telemetry;
import org.jspecify.annotations.Nullable;

/**
 * One step's figures, which exist only once its sampled hashes have proved right. {@code
 * checkedWords} counts the stored words that proved right after the step, and {@code
 * messageSeconds} is the time that writing a custom pack's messages took beside {@code seconds}.
 * {@code unverified} says why a custom pack's hashes could not be checked, {@code partlyIdle} why
 * the launches did not fill the device, and {@code caveat} what else a reader should know.
 */
public record Rate(
    int datasetMib,
    long hashes,
    double seconds,
    @Nullable Double messageSeconds,
    double mhashPerS,
    double wallMhashPerS,
    int checkedHashes,
    long checkedWords,
    long batches,
    int batchNonces,
    String firstNonce,
    @Nullable Statistics statistics,
    TimeSeries.Points series,
    @Nullable Telemetry telemetry,
    @Nullable String unverified,
    @Nullable String caveat,
    @Nullable String partlyIdle) {}
