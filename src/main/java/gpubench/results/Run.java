package gpubench.results;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.recipe.Role;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is known about one run of one pack on one device, finished or not.
 *
 * <p>A run is immutable. It starts with a pending {@link StepResult} for each step, and a step
 * replaces its own as it measures: {@code run = run.with(result)}. {@link #json} is the content of
 * result.json, and {@code ResultReader} reads that back to an equal run. The summary, the row and
 * the page are all derived from a run, through its {@link Description}.
 *
 * @param warnings the messages of the doubts, each once
 * @param options the options as the run used them, by their names in result.json
 * @param results one for each step, in the order of the steps
 */
public record Run(
    String status,
    @Nullable String error,
    String label,
    String started,
    List<String> warnings,
    List<Doubt> doubts,
    Map<String, Object> options,
    DeviceInfo device,
    PackId pack,
    @JsonIgnore List<StepResult> results,
    Provenance provenance) {
  public static final int SCHEMA = 1;
  public static final String FILE = "result.json";
  public static final String LANE_CONDITION = "lane";
  public static final String TUNING_CONDITION = "tuning";
  public static final String LAUNCH_MS_CONDITION = "launch ms";

  public static final String RUNNING = "running";
  public static final String COMPLETE = "complete";
  public static final String GATE_FAILED = "gate-failed";
  public static final String WRONG_RESULTS = "wrong-results";
  public static final String FAILED = "failed";
  public static final String INTERRUPTED = "interrupted";

  /** The status of a study's point that was not reached. No run folder has it. */
  public static final String NOT_RUN = "not-run";

  private static final double NOISE_BETWEEN_RUNS_ON_A_CPU = 0.2;

  /** Returns the run with that result in place of its step's earlier one, or after the others. */
  public Run with(StepResult result) {
    Map<Class<?>, StepResult> byType = new LinkedHashMap<>();
    results.forEach(each -> byType.put(each.getClass(), each));
    byType.put(result.getClass(), result);
    List<StepResult> all = List.copyOf(byType.values());
    return new Run(
        status, error, label, started, warnings, doubts, options, device, pack, all, provenance);
  }

  public Run with(Provenance other) {
    return new Run(
        status, error, label, started, warnings, doubts, options, device, pack, results, other);
  }

  public Run with(PackId id) {
    return new Run(
        status, error, label, started, warnings, doubts, options, device, id, results, provenance);
  }

  /** Replaces the doubts, and makes their messages the run's warnings. */
  public Run withDoubts(List<Doubt> found) {
    List<String> messages = messages(found.stream());
    return new Run(
        status, error, label, started, messages, found, options, device, pack, results, provenance);
  }

  public Run endedAs(String end, @Nullable String reason) {
    return new Run(
        end, reason, label, started, warnings, doubts, options, device, pack, results, provenance);
  }

  public ObjectNode json() {
    ObjectNode json = Json.object().put("schema", SCHEMA).setAll((ObjectNode) Json.tree(this));
    JsonNode last = json.remove("provenance");
    results.forEach(result -> json.setAll((ObjectNode) Json.tree(result)));
    return json.set("provenance", last);
  }

  public <R extends StepResult> R result(Class<R> type) {
    return results.stream().filter(type::isInstance).map(type::cast).findFirst().orElseThrow();
  }

  /** Returns the rate by which the run is ranked, also while it is still being measured. */
  public Optional<Rate> rate() {
    return result(MainRate.class).rate();
  }

  /** Returns 0 for an option that was not given. */
  public double option(String name) {
    return options.get(name) instanceof Number number ? number.doubleValue() : 0;
  }

  public boolean isComplete() {
    return status.equals(COMPLETE);
  }

  /** Says how a run that is not complete ended. Returns "" for a complete run. */
  public String endInWords() {
    Optional<String> firstLine = Objects.toString(error, "").lines().findFirst();
    return switch (status) {
      case COMPLETE -> "";
      case NOT_RUN -> "this point was not measured.";
      case INTERRUPTED -> "the run was interrupted, and is shown as far as it got.";
      case RUNNING -> "the run was killed or still goes on, and is shown as far as it got.";
      default -> "the run ended as " + status + ": " + firstLine.orElse("it gives no reason.");
    };
  }

  /** Says which figures were asked for but failed or were skipped, and why. */
  public List<String> missingFigures() {
    return messages(doubts.stream().filter(doubt -> doubt.is(Doubt.Kind.MISSING)));
  }

  private static List<String> messages(Stream<Doubt> doubts) {
    return doubts.map(Doubt::message).distinct().toList();
  }

  /** Names the kinds of the chosen doubts, each once, as "shared, drift". */
  public String doubtKinds(Predicate<Doubt> chosen) {
    return String.join(", ", doubts.stream().filter(chosen).map(Doubt::kind).distinct().toList());
  }

  /** Names the doubts that lowered the rates, as " (throttled)". Returns "" if there are none. */
  public String loweredRatesInBrief() {
    String kinds = doubtKinds(Doubt::lowersRates);
    return kinds.isEmpty() ? "" : " (" + kinds + ")";
  }

  public boolean gaveWrongResults() {
    return status.equals(GATE_FAILED) || status.equals(WRONG_RESULTS);
  }

  /** Returns the dataset size of the raw run, even if the run did not get that far. */
  public int datasetMib() {
    return rate().map(Rate::datasetMib).orElse((int) option("dataset_mib"));
  }

  /** Names the hash with every parameter that was set or varied, as "argon2 (passes=1)". */
  public String title() {
    return StudyPoint.of(this).map(point -> point.title(pack)).orElse(pack.title());
  }

  /** Says what the run's rate is a rate of, as "argon2 (passes=1) with 64 MiB a hash". */
  public String subject() {
    return Text.oneLine(title() + pack.sizeInWords(datasetMib()));
  }

  /** Whether either run is from a CPU, which shares its cores and memory with the host. */
  public boolean eitherIsOnACpu(Run other) {
    return device.kind() == DeviceInfo.Kind.CPU || other.device.kind() == DeviceInfo.Kind.CPU;
  }

  /**
   * Returns how much the machine's speed may differ by chance between two steady runs, on a
   * logarithmic scale. The confidence interval of a single run cannot show this noise.
   */
  public double speedNoiseBetweenRuns(Run other) {
    return eitherIsOnACpu(other) ? NOISE_BETWEEN_RUNS_ON_A_CPU : 0;
  }

  /** Whether the rates of both runs may be compared and ranked. */
  public boolean measuresTheSameAs(Run other) {
    return datasetMib() == other.datasetMib() && pack.isSameHashAs(other.pack);
  }

  /**
   * Returns what the rate depends on besides the hash, its size and the card, by name. A difference
   * between two rates may be put down to a parameter only if all of these agree.
   */
  public Map<String, String> conditions() {
    Map<String, String> all = chosenConditions();
    all.putAll(platform());
    return all;
  }

  /** Returns how the user asked for the kernel to be built and launched. */
  public Map<String, String> chosenConditions() {
    Map<String, String> chosen = new LinkedHashMap<>();
    chosen.put(TUNING_CONDITION, Objects.toString(options.get("tune"), "auto"));
    chosen.put("shape", Objects.toString(options.get("shape"), "auto"));
    chosen.put(LAUNCH_MS_CONDITION, Objects.toString(options.get("launch_ms")));
    return chosen;
  }

  /** Returns how the card was driven. These conditions are expected to differ between cards. */
  public Map<String, String> platform() {
    Map<String, String> platform = new LinkedHashMap<>();
    platform.put(LANE_CONDITION, Text.word(device.lane()));
    platform.put("driver", device.driver());
    platform.put("toolkit", device.toolkit());
    platform.put("binding", device.binding());
    platform.put("CUDA target", Objects.toString(options.get("cuda_arch"), "native"));
    platform.put("compute units", String.valueOf(device.computeUnits()));
    return platform;
  }

  public Optional<Device.Binary> binary(String role) {
    return Optional.ofNullable(provenance.binaries()).map(all -> all.get(pack.name() + " " + role));
  }

  /** Returns "580.65 / 12.8 (jni)". On CUDA, the toolkit is the honest kernel's compiler. */
  public String driverAndToolkit() {
    Device.Binary honest = binary(Role.HONEST.name()).orElse(null);
    String toolkit = device.toolkit();
    if (honest != null && device.lane() == Lane.Name.CUDA) {
      toolkit = honest.compiler().replaceFirst(".* ", "");
    }
    boolean jni = Objects.equals(options.get("binding"), "jni");
    return device.driver() + " / " + toolkit + (jni ? " (jni)" : "");
  }

  public String date() {
    return started.replaceFirst("T.*", "");
  }
}
