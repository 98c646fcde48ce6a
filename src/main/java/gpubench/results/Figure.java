package gpubench.results;

import org.jspecify.annotations.Nullable;

/**
 * A number that two runs can be compared by. {@code noise} is the half-width of its 95% interval as
 * a share of it, and {@code probe} the reads per second of the probe that took turns with it, where
 * those are known. A figure that {@code guards} counts as a regression when it gets worse. Only a
 * figure of some other hash than the run's own has a {@code subject}. {@code mark} is that of the
 * rates that it is drawn from.
 */
public record Figure(
    String name,
    String unit,
    double value,
    @Nullable Double noise,
    @Nullable Double probe,
    boolean guards,
    @Nullable Subject subject,
    String mark) {
  public static final String MICROJOULES = "µJ";
  private static final String MILLISECONDS = "ms";

  /** A hash at one size. */
  public record Subject(PackId pack, int datasetMib) {
    public boolean isSameAs(Subject other) {
      return datasetMib == other.datasetMib && pack.isSameHashAs(other.pack);
    }
  }

  public static Figure of(String name, Rate rate) {
    return beside(rate, name, rate.commonUnit().perSecond(), rate.commonUnit().of(rate.mhashPerS()))
        .guarding();
  }

  /** Returns a figure that is as noisy and as doubtful as the rate, and guards nothing. */
  public static Figure beside(Rate rate, String name, String unit, double value) {
    return new Figure(
        name,
        unit,
        value,
        rate.spread().isEmpty() ? null : rate.noise(),
        rate.probed().map(Ceiling::readsPerS).filter(reads -> reads > 0).orElse(null),
        false,
        null,
        Rate.mark(rate));
  }

  public static Figure ofTime(String name, double millis, @Nullable Double noise) {
    return new Figure(name, MILLISECONDS, millis, noise, null, false, null, "");
  }

  public Figure guarding() {
    return new Figure(name, unit, value, noise, probe, true, subject, mark);
  }

  public Figure about(Subject other) {
    return new Figure(name, unit, value, noise, probe, guards, other, mark);
  }

  public Figure marked(String other) {
    return new Figure(name, unit, value, noise, probe, guards, subject, other);
  }

  public boolean isTime() {
    return unit.equals(MILLISECONDS);
  }

  public boolean isBetterLow() {
    return isTime() || unit.equals(MICROJOULES);
  }
}
