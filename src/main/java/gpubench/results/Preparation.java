package gpubench.results;

import gpubench.pack.recipe.Role;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What every run does before it times anything. The searches are by the role of their kernel. */
public record Preparation(
    Outcome<BuildTimes> build, Outcome<GateResult> gate, Map<String, Outcome<Tuning>> tuning)
    implements StepResult {
  /** The option of a run whose build may have come from a driver's cache. */
  public static final String CACHED = "kernel_cache";

  /** Compiling and loading, by kernel and in all. */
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
  public void describe(Run run, Description out) {
    build.figures().ifPresent(built -> out.setUp.put("shape", built.shape()));
    tuning.forEach(
        (role, search) -> {
          out.setUp.put("tuning of the " + role + " kernel", choice(role));
          for (Tuning.Candidate candidate :
              search.figures().map(Tuning::candidates).orElse(List.of())) {
            if (candidate.dropped() != null) {
              out.doubts.add(
                  Doubt.Kind.TUNING.about(
                      "tuning",
                      String.format(
                          "the %s kernel's candidate %s was dropped: %s",
                          role,
                          candidate.variant(),
                          candidate.dropped().lines().findFirst().orElse(""))));
            }
          }
        });
    out.sources("source ", run.pack());
  }

  @Override
  public void conclude(Run run, Description out) {
    boolean cached = run.options().containsKey(CACHED);
    out.figures.add(
        Figure.ofTime(
            "build", cached ? 0 : build.figures().map(BuildTimes::totalMs).orElse(0.0), null));
    if (!run.pack().summary().isEmpty()) {
      out.findings.add("The pack: " + run.pack().summary() + ".");
    }
    gate.figures().map(GateResult::inWords).ifPresent(out.findings::add);
    out.cell(
        13,
        "vectors",
        gate.cell(
            verdict ->
                verdict.passed() + "/" + verdict.total() + (verdict.ok() ? " PASS" : " FAIL")));
    out.cell(
        14,
        "build ms",
        build.cell(built -> Text.fixed(built.totalMs(), 0) + (cached ? "(cached)" : "")));
    out.details.put("tuning", choice(Role.HONEST.name()));
    for (String role : tuning.keySet()) {
      run.binary(role)
          .ifPresent(
              binary -> {
                out.setUp.put(role + " kernel's compiler", binary.compiler());
                out.setUp.put(role + " kernel's flags", String.join(" ", binary.flags()));
                out.setUp.put(
                    role + " kernel's registers", Objects.toString(binary.registers(), ""));
              });
    }
  }

  @Override
  public void check(Run run, FigureCheck check) {
    build
        .figures()
        .ifPresent(
            built ->
                check.same(
                    "build.total_ms",
                    built.totalMs(),
                    FigureCheck.sum(built.kernelsMs().values())));
    boolean passed =
        gate.figures().filter(verdict -> verdict.ok() && verdict.total() > 0).isPresent();
    if (run.isComplete()
        && (!passed || run.rate().isEmpty() || run.result(MainRate.class).raw().isPartial())) {
      check.fault(
          "the status is complete, but the gate has not passed or the raw run has not ended");
    }
  }

  @Override
  public void write(StepFiles files) {
    files.addGate("gate.txt", gate.value());
    tuning.forEach(
        (role, search) ->
            search
                .figures()
                .ifPresent(
                    done -> {
                      done.candidates()
                          .forEach(
                              candidate ->
                                  files.add(
                                      "tuning.txt",
                                      List.of(
                                          role
                                              + " "
                                              + String.join("; ", StepFiles.fields(candidate)))));
                      files.add("tuning.txt", List.of(role + " chosen: " + done.chosen()));
                    }));
  }

  @Override
  public boolean failedItsGate() {
    return gate.figures().filter(verdict -> !verdict.ok()).isPresent();
  }

  /** Returns the variant of the honest kernel that a search chose, if there was one. */
  public Optional<String> chosenVariant() {
    return Optional.ofNullable(tuning.get(Role.HONEST.name()))
        .flatMap(Outcome::figures)
        .map(Tuning::chosen);
  }

  /** Returns the variant that the tuner chose for that role, or why there was no search. */
  public String choice(String role) {
    Outcome<Tuning> search = tuning.getOrDefault(role, Outcome.ofSkipped(""));
    return search.figures().map(Tuning::chosen).orElse(Objects.toString(search.skipped()));
  }
}
