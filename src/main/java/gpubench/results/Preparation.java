package gpubench.results;

import gpubench.device.Device;
import gpubench.pack.recipe.Role;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The result of what every run does before it times anything: building, gating and tuning.
 *
 * @param tuning the tuner's search for each kernel, by the name of the kernel's {@link Role}
 */
public record Preparation(
    Outcome<BuildTimes> build, Outcome<GateResult> gate, Map<String, Outcome<Tuning>> tuning)
    implements StepResult {
  /** The option of a run whose kernels may have come from the driver's cache of compiled code. */
  public static final String CACHED = "kernel_cache";

  /** The time to compile and load the kernels, in total and for each. */
  public record BuildTimes(double totalMs, String shape, Map<String, Double> kernelsMs) {}

  public static Preparation pending() {
    return new Preparation(Outcome.pending(), Outcome.pending(), Map.of())
        .withTuning(Role.HONEST, Outcome.pending())
        .withTuning(Role.INLINE, Outcome.pending());
  }

  public Preparation withTuning(Role role, Outcome<Tuning> search) {
    Map<String, Outcome<Tuning>> all = new LinkedHashMap<>(tuning);
    all.put(role.name(), search);
    return new Preparation(build, gate, all);
  }

  @Override
  public void describe(Run run, List<Description.Part> out) {
    BuildTimes built = build.value();
    if (built != null) {
      boolean cached = run.options().containsKey(CACHED);
      String cell = Text.fixed(built.totalMs, 0) + (cached ? "(cached)" : "");
      out.add(Metric.of(Tag.BUILD_MS, cached ? null : built.totalMs).shownAs(cell));
      out.add(Metric.ofText(Tag.KERNEL, "shape", built.shape));
    }
    tuning.keySet().forEach(role -> describeKernel(run, role, out));
    out.add(Metric.of(Tag.TUNING, null).shownAs(choice(Role.HONEST.name())));
    out.addAll(run.pack().sourceMetrics(Tag.KERNEL, "source "));
    if (!run.pack().summary().isEmpty()) {
      out.add(Metric.remark(Tag.PACK, "The pack: " + run.pack().summary() + "."));
    }
    GateResult verdict = gate.value();
    if (verdict != null) {
      String cell = verdict.passed() + "/" + verdict.total() + (verdict.ok() ? " PASS" : " FAIL");
      out.add(Metric.remark(Tag.VECTORS, verdict.inWords()).shownAs(cell));
    }
  }

  private void describeKernel(Run run, String role, List<Description.Part> out) {
    String kernel = role + " kernel's ";
    out.add(Metric.ofText(Tag.KERNEL, "tuning of the " + role + " kernel", choice(role)));
    for (Tuning.Candidate candidate : search(role).map(Tuning::candidates).orElse(List.of())) {
      if (candidate.dropped() != null) {
        String why = candidate.dropped().lines().findFirst().orElse("");
        String message = kernel + "candidate " + candidate.variant() + " was dropped: " + why;
        out.add(Doubt.Kind.TUNING.about("tuning", "the " + message));
      }
    }
    Device.Binary binary = run.binary(role).orElse(null);
    if (binary != null) {
      String registers = Objects.toString(binary.registers(), "");
      out.add(Metric.ofText(Tag.BINARY, kernel + "compiler", binary.compiler()));
      out.add(Metric.ofText(Tag.BINARY, kernel + "flags", String.join(" ", binary.flags())));
      out.add(Metric.ofText(Tag.BINARY, kernel + "registers", registers));
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    BuildTimes built = build.value();
    if (built != null) {
      check.same("build.total_ms", built.totalMs, FigureCheck.sum(built.kernelsMs.values()));
    }
    boolean passed = gate.value() != null && gate.value().ok() && gate.value().total() > 0;
    boolean ended = run.rate().isPresent() && !run.result(MainRate.class).raw().isPartial();
    if (run.isComplete() && !(passed && ended)) {
      check.fault(
          "the status is complete, but the gate has not passed or the raw run has not ended");
    }
  }

  @Override
  public void write(StepFiles files) {
    files.addGate("gate.txt", gate.value());
    for (String role : tuning.keySet()) {
      for (Tuning.Candidate candidate : search(role).map(Tuning::candidates).orElse(List.of())) {
        files.add("tuning.txt", role + " " + String.join("; ", StepFiles.fields(candidate)));
      }
      search(role).ifPresent(done -> files.add("tuning.txt", role + " chosen: " + done.chosen()));
    }
  }

  @Override
  public boolean failedItsGate() {
    return gate.value() != null && !gate.value().ok();
  }

  /** Returns the variant of the honest kernel that the tuner chose, if it searched. */
  public Optional<String> chosenVariant() {
    return search(Role.HONEST.name()).map(Tuning::chosen);
  }

  /** Returns the variant that the tuner chose for that role, or why it did not search. */
  public String choice(String role) {
    Outcome<Tuning> search = tuning.getOrDefault(role, Outcome.ofSkipped(""));
    return search.figures().map(Tuning::chosen).orElse(Objects.toString(search.skipped()));
  }

  private Optional<Tuning> search(String role) {
    return Optional.ofNullable(tuning.get(role)).flatMap(Outcome::figures);
  }
}
