package gpubench.stored;

import gpubench.device.DeviceInfo;
import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.telemetry.Telemetry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * What readers use of a result.json. Nothing is null unless marked: what the file lacks is 0,
 * empty, or a record of such.
 */
public record RunResult(
    String status,
    String error,
    String label,
    String started,
    List<String> warnings,
    Options options,
    Card device,
    PackId pack,
    Build build,
    Gate gate,
    Map<String, Search> tuning,
    Rate raw,
    Ceiling ceiling,
    Sensors telemetry,
    Cost cost,
    List<Rate> sweep,
    Rate inCache,
    Knee knee,
    Rate pack2,
    Inline inline,
    Map<String, Compile> recompile,
    Provenance provenance) {
  public static final int SCHEMA = 1;
  public static final String FILE = "result.json";

  /** The keys of {@code recompile}, in the row's order. */
  public static final List<String> COMPILERS = List.of("nvcc", "nvrtc", "opencl");

  public record Options(
      double minutes, double precision, int batches, int datasetMib, String binding) {}

  public record Card(
      String lane,
      String binding,
      int index,
      String name,
      String kind,
      String driver,
      String toolkit,
      long cacheKib,
      String uuid,
      boolean migSlice) {
    public String title() {
      return DeviceInfo.title(name, kind, migSlice);
    }
  }

  public record PackId(
      String name, String sha256, String hashId, String summary, Map<String, String> files) {
    /** Earlier files have no {@code hashId}, and are then known by their vectors. */
    public boolean isSameHashAs(PackId other) {
      return (hashId.isEmpty() || other.hashId.isEmpty())
          ? vectorsId().equals(other.vectorsId())
          : hashId.equals(other.hashId);
    }

    private String vectorsId() {
      return files.getOrDefault("vectors.json", sha256);
    }
  }

  public record Build(double totalMs, Map<String, Double> kernelsMs, String shape) {}

  public record Gate(int passed, int total, List<Check> checks) {
    public boolean ok() {
      return passed == total && checks.stream().allMatch(Check::ok);
    }
  }

  public record Check(boolean ok) {}

  public record Search(String chosen, String skipped) {}

  /** One timed step. Only the second pack's has the fields that name a pack. */
  public record Rate(
      String skipped,
      boolean wrongResults,
      boolean partial,
      String unverified,
      String caveat,
      int datasetMib,
      long hashes,
      double seconds,
      double messageSeconds,
      double mhashPerS,
      double wallMhashPerS,
      long batches,
      int batchNonces,
      Statistics statistics,
      TimeSeries.Points series,
      Ceiling ceiling,
      String name,
      String sha256,
      String hashId,
      Map<String, String> files) {
    public boolean isMeasured() {
      return mhashPerS > 0;
    }

    public PackId pack() {
      return new PackId(name, sha256, hashId, "", files);
    }
  }

  public record Ceiling(
      double readsPerS,
      double fraction,
      int readBytes,
      double streamingGbPerS,
      double streamingFraction) {}

  public record Sensors(
      double meanWatts, double joulesPerMhash, Before before, List<Telemetry.Sample> series) {}

  public record Before(double powerLimitWatts) {}

  public record Cost(double pricePerHour, double perTerahash) {
    public static Cost of(double pricePerHour, double mhashPerS) {
      return new Cost(pricePerHour, pricePerHour / 3600 * 1e6 / mhashPerS);
    }
  }

  public record Knee(int fromMib, int toMib, double fall) {}

  public record Inline(
      boolean wrongResults,
      double mhashPerS,
      double honestMhashPerS,
      double ratio,
      Rate inlineBatches,
      Rate honestBatches) {}

  public record Compile(double medianMs, List<Double> samplesMs, String version) {}

  public record Provenance(
      String version, String commit, Machine host, Map<String, Binary> binaries) {}

  public record Machine(String cpu, int cores, String os, String jvm) {}

  public record Binary(String sha256, String compiler, List<String> flags, int registers) {}

  public boolean isComplete() {
    return status.equals("complete");
  }

  public boolean gaveWrongResults() {
    return status.equals("gate-failed") || status.equals("wrong-results");
  }

  /** That of the raw run, even where it was not reached. */
  public int datasetMib() {
    return raw.isMeasured() ? raw.datasetMib() : options.datasetMib();
  }

  public boolean measuresTheSameAs(RunResult other) {
    return datasetMib() == other.datasetMib() && pack.isSameHashAs(other.pack);
  }

  public Optional<Compile> compile(String compiler) {
    return Optional.ofNullable(recompile.get(compiler)).filter(timing -> timing.medianMs() > 0);
  }

  /** Returns the sweep's points, after the one inside the cache if that was measured. */
  public List<Rate> bySize() {
    return Stream.concat(Stream.of(inCache).filter(Rate::isMeasured), sweep.stream()).toList();
  }

  /**
   * Returns the device's last cache, or 0 if that is unknown. Files with no {@code in_cache} are of
   * a release that took an OpenCL GPU's first-level cache for it.
   */
  public long lastCacheKib() {
    boolean early = !inCache.isMeasured() && inCache.skipped().isEmpty();
    return early && device.lane().equals("opencl") && device.kind().equals("gpu")
        ? 0
        : device.cacheKib();
  }

  /** The rate at the sweep's smallest size over that at its largest. */
  public OptionalDouble cliff() {
    return sweep.size() > 1 && sweep.getFirst().isMeasured() && sweep.getLast().isMeasured()
        ? OptionalDouble.of(sweep.getFirst().mhashPerS() / sweep.getLast().mhashPerS())
        : OptionalDouble.empty();
  }

  /**
   * As "580.65 / 12.8 (jni)". The toolkit is that of the honest kernel's compiler, which a pack may
   * choose.
   */
  public String driverAndToolkit() {
    Binary honest = provenance.binaries().get(pack.name() + " honest");
    return device.driver()
        + " / "
        + (honest == null || !device.lane().equals("cuda")
            ? device.toolkit()
            : honest.compiler().replaceFirst(".* ", ""))
        + (options.binding().equals("jni") ? " (jni)" : "");
  }

  public String date() {
    return started.replaceFirst("T.*", "");
  }
}
