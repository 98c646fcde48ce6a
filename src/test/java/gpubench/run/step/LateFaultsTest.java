package gpubench.run.step;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.child.Bench;
import gpubench.child.task.PackHandle;
import gpubench.child.task.Task;
import gpubench.child.task.TimingTasks.TimeSizes;
import gpubench.child.task.Tune;
import gpubench.child.task.Tune.TuningLimit;
import gpubench.child.task.Tune.TuningState;
import gpubench.device.CardFault;
import gpubench.pack.recipe.Role;
import gpubench.results.Doubt;
import gpubench.results.MemoryMap;
import gpubench.results.Outcome;
import gpubench.results.Rate;
import gpubench.results.Run;
import gpubench.results.Tuning;
import gpubench.run.process.ChildStarter;
import gpubench.run.step.RunOptions.TuningPlan;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;
import gpubench.system.error.WrongResultsException;
import gpubench.testing.TestDevices;
import gpubench.testing.TestRuns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests which figures a run loses when a step fails after the gate. This class also plays the child
 * process, and each test sets how that process answers or fails.
 */
class LateFaultsTest implements StepContext.Recorder, Bench {
  private final BenchException crash = new StoppedException("it crashed");

  private Run run = TestRuns.start(TestRuns.plan());
  private BiFunction<Task<?>, Consumer<Object>, Object> child = (_, _) -> 1.0;
  private Runnable onRestart = () -> {};
  private int restarts;

  @Override
  public Run run() {
    return run;
  }

  @Override
  public void update(UnaryOperator<Run> change) {
    run = change.apply(run);
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> T call(Task<T> task, Consumer<T> soFar) {
    return (T) child.apply(task, value -> soFar.accept((T) value));
  }

  @Override
  public Checkpoint checkpoint() {
    return () -> {
      restarts++;
      onRestart.run();
    };
  }

  @Override
  public void close() {}

  private StepContext context(String options) {
    RunPlan plan = TestRuns.plan(("--pack tiny-mh " + options).strip().split(" ", -1));
    run = TestRuns.start(plan);
    return new StepContext(
        plan, ChildStarter.JVMS, this, PackHandle.next(), this, TestDevices.silent());
  }

  private static void runStep(StepContext context, String name) {
    Step step =
        RunPlan.STEPS.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    step.build(context);
    step.run(context);
  }

  private static List<String> missing(StepContext context) {
    return context.missingFigures().stream().map(Doubt::message).toList();
  }

  /** The child times the sizes in their order, and fails at one of them or in its probe. */
  private void failAt(int badMib, boolean inProbe, BenchException error) {
    child =
        (task, report) -> {
          Map<Integer, Outcome<Rate>> rates = new HashMap<>();
          for (TimeSizes.TimedSize size : ((TimeSizes) task).sizes()) {
            if (size.mib() == badMib && (!inProbe || size.probing() != null)) {
              report.accept(new TimeSizes.State(rates, badMib, inProbe));
              throw error;
            }
            rates.put(size.mib(), Outcome.of(TestRuns.steady(size.mib(), 1)));
          }
          return new TimeSizes.State(rates, 0, false);
        };
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aFailureAtOneSizeCostsOnlyThatSize(int place) {
    StepContext context = context("--sweep 1,2,3");
    failAt(place + 1, false, new BadInputException("the reference ended"));

    runStep(context, "sweep");

    for (int i = 0; i < 3; i++) {
      assertThat(run.json().at("/sweep/" + i).has("mhash_per_s")).isEqualTo(i != place);
    }
    assertThat(missing(context))
        .containsExactly("no figure for sweep " + (place + 1) + " MiB: the reference ended");
    assertThat(restarts).isOne();
  }

  @Test
  void aProbeThatCrashesCostsOnlyTheCeilingAtItsSize() {
    StepContext context = context("--sweep 1,2");
    failAt(2, true, crash);

    runStep(context, "sweep");

    assertThat(run.json().at("/sweep/1/mhash_per_s").doubleValue()).isOne();
    assertThat(run.json().at("/sweep/1/ceiling/skipped").asText()).isEqualTo("it crashed");
    assertThat(missing(context))
        .containsExactly("no figure for ceiling of sweep 2 MiB: it crashed");
  }

  @Test
  void wrongHashesAndAFaultOfTheCardEndTheRun() {
    for (BenchException error : List.of(new WrongResultsException("wrong"), new CardFault("ECC"))) {
      failAt(1, false, error);
      assertThatThrownBy(() -> runStep(context("--sweep 1,2"), "sweep")).isSameAs(error);
    }
    assertThat(restarts).isZero();
  }

  @Test
  void aDeviceThatDoesNotComeBackEndsTheRunWithBothCauses() {
    failAt(1, false, crash);
    onRestart =
        () -> {
          throw new UnavailableException("no device");
        };
    assertThatThrownBy(() -> runStep(context("--sweep 1,2"), "sweep"))
        .hasMessageContainingAll("it crashed", "no device")
        .isInstanceOf(StoppedException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "inline,--quick,1",
    "second pack,--quick,1",
    "stored part,'--stored 25,50',2",
    "programs,--programs 3,3",
    "costs,--costs,1",
    "memory,--memory 1,1"
  })
  void everyOptionalStepOutlastsACrashAndSaysWhatIsMissing(
      String step, String options, int doubts) {
    StepContext context = context(options);
    child =
        (_, _) -> {
          throw crash;
        };

    runStep(context, step);

    assertThat(missing(context))
        .hasSize(doubts)
        .allMatch(message -> message.endsWith(": it crashed"));
    assertThat(restarts).isPositive();
  }

  @ParameterizedTest
  @CsvSource({
    "stored part,--stored 50,no partial kernel",
    "programs,--programs 3,no program generator",
    "sweep,--sweep 2,has no dataset",
    "sweep,--quick,",
    "inline,--quick,"
  })
  void aStepThatDoesNotApplyIsMissingOnlyIfItWasAskedFor(String step, String options, String why) {
    RunPlan plan = TestRuns.plan(("--pack examples/sha256d " + options).split(" ", -1));
    run = TestRuns.start(plan);
    StepContext context =
        new StepContext(
            plan, ChildStarter.JVMS, this, PackHandle.next(), this, TestDevices.silent());

    runStep(context, step);

    if (why == null) {
      assertThat(missing(context)).isEmpty();
    } else {
      assertThat(missing(context)).singleElement().asString().contains(why);
    }
  }

  @Test
  void aMemoryMapGoesOnAfterThePointThatCrashed() {
    child =
        (task, report) -> {
          List<MemoryMap.Point> points = new ArrayList<>();
          if (restarts > 0) {
            return new MemoryMap(points);
          }
          points.add(new MemoryMap.Point(2, 4, Outcome.of(new MemoryMap.Figures(1, 1, "", null))));
          report.accept(new MemoryMap(points));
          throw crash;
        };

    MemoryMap map =
        new MemorySweep(List.of(1, 2), true).measureOn(this, TestDevices.silent(), _ -> {});

    assertThat(map.points())
        .map(
            point -> point.datasetMib() + " " + point.readBytes() + " " + point.outcome().skipped())
        .containsExactly("1 4 it crashed", "2 4 null");
  }

  private static Tuning adopting(String... variants) {
    List<Tuning.Candidate> candidates = new ArrayList<>();
    for (String variant : variants) {
      candidates.add(new Tuning.Candidate(variant, 1.0, null, true, null, null));
    }
    return new Tuning(candidates.getLast().variant(), 1, candidates);
  }

  private Tuning tuneWithAFault(BenchException error, String... running) {
    child =
        (task, report) -> {
          TuningState earlier = ((Tune) task).earlier();
          if (earlier.movesMade() > 0) {
            return earlier;
          }
          report.accept(new TuningState(adopting("A=0", "A=1", "A=2"), 3, 0, List.of(running)));
          throw error;
        };
    return KernelPreparer.search(
        new Tune(PackHandle.next(), Role.HONEST, 4, new TuningLimit(1, true)),
        this,
        TestDevices.silent());
  }

  @Test
  void aFaultAsTwoCandidatesTakeTurnsDropsBothAndKeepsTheOneBefore() {
    Tuning tuning = tuneWithAFault(crash, "A=3", "A=2");

    assertThat(tuning.chosen()).isEqualTo("A=1");
    assertThat(tuning.candidates())
        .filteredOn(candidate -> candidate.dropped() != null)
        .map(Tuning.Candidate::variant)
        .containsExactly("A=3", "A=2");
  }

  @Test
  void noCandidateIsBlamedForAFaultOfTheCardOrOfTheDefault() {
    assertThatThrownBy(() -> tuneWithAFault(new CardFault("ECC"), "A=3")).hasMessage("ECC");
    assertThatThrownBy(() -> tuneWithAFault(crash)).isSameAs(crash);
  }

  @Test
  void aCrashInTheRawRunEndsItAndNamesTheTunersChoice() {
    StepContext context = context("--no-ceiling");
    child =
        (task, _) ->
            switch (task.getClass().getSimpleName()) {
              case "Tune" -> TuningState.finished(adopting("group_size=128", "group_size=256"));
              case "TimeLength" -> throw crash;
              default -> 1.0;
            };
    context.kernels.tune(Role.HONEST, TuningPlan.Choice.AUTO);

    assertThatThrownBy(() -> runStep(context, "raw"))
        .hasMessageContainingAll("it crashed", "group_size=256", "--tune none");
    assertThat(restarts).as("an untuned rate must not pass for the tuned one").isZero();
  }
}
