package gpubench.stats;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;

/** The durations of equal batches. At 512 points, neighbours are merged to bound its size. */
public final class TimeSeries {
  public static final int MAX_POINTS = 512;

  /** Each point's seconds and rate. Only the last point may have fewer batches than the others. */
  public record Points(long batchesPerPoint, List<Double> seconds, List<Double> mhashPerS) {}

  private final double mhashPerBatch;
  private final double[] seconds = new double[MAX_POINTS];
  private long batchesPerPoint = 1;
  private long batches;

  public TimeSeries(long hashesPerBatch) {
    mhashPerBatch = hashesPerBatch / 1e6;
  }

  /** Rebuilds a stored series. Returns empty if its points do not hold that many batches. */
  public static Optional<TimeSeries> restored(Points points, long batches, long hashesPerBatch) {
    if (points.batchesPerPoint() < 1
        || points.seconds().size() > MAX_POINTS
        || batches < 1
        || points.seconds().size() != Math.ceilDiv(batches, points.batchesPerPoint())) {
      return Optional.empty();
    }
    TimeSeries series = new TimeSeries(hashesPerBatch);
    series.batchesPerPoint = points.batchesPerPoint();
    series.batches = batches;
    Arrays.setAll(series.seconds, i -> i < points.seconds().size() ? points.seconds().get(i) : 0);
    return Optional.of(series);
  }

  public void add(long nanos) {
    if (batches == MAX_POINTS * batchesPerPoint) {
      Arrays.setAll(seconds, i -> i < MAX_POINTS / 2 ? seconds[2 * i] + seconds[2 * i + 1] : 0);
      batchesPerPoint *= 2;
    }
    // A driver's clock may be too coarse for one batch.
    seconds[(int) (batches++ / batchesPerPoint)] += Math.max(1, nanos) / 1e9;
  }

  public Points points() {
    int count = (int) Math.ceilDiv(batches, batchesPerPoint);
    List<Double> rates = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long batchesInPoint = Math.min(batchesPerPoint, batches - i * batchesPerPoint);
      rates.add(batchesInPoint * mhashPerBatch / seconds[i]);
    }
    return new Points(batchesPerPoint, Arrays.stream(seconds, 0, count).boxed().toList(), rates);
  }

  /** Returns empty for a single batch. */
  public Optional<Statistics> statistics() {
    double[] whole = Arrays.copyOf(seconds, (int) (batches / batchesPerPoint));
    double rate = batches * mhashPerBatch / DoubleStream.of(seconds).sum();
    return whole.length < 2
        ? Optional.empty()
        : Optional.of(Statistics.of(whole, batchesPerPoint * mhashPerBatch, rate));
  }
}
