package gpubench.step.toy;

import gpubench.family.toy.ToyFamily;
import gpubench.option.Converter;
import gpubench.pack.Pack;
import gpubench.result.Description;
import gpubench.result.FigureCheck;
import gpubench.result.Outcome;
import gpubench.result.Rate;
import gpubench.result.Run;
import gpubench.result.StepResult;
import gpubench.step.RunPlan;
import gpubench.step.Step;
import gpubench.step.StepContext;
import gpubench.task.DeviceContext;
import gpubench.task.Task;
import gpubench.text.Setting;
import gpubench.timing.SampleSize;
import gpubench.timing.TimedLaunches;
import gpubench.timing.Timer;
import java.util.List;
import picocli.CommandLine.Option;

/** A step that the product knows nothing of: it times the toy hash's third role. */
public final class ToyStep implements Step<ToyStep.ToyResult> {
  @Option(names = "--toy-batches", converter = Count.class, description = "The toy's batches (2).")
  private int batches = 2;

  @Override
  public String name() {
    return "toy";
  }

  @Override
  public ToyResult pending(RunPlan plan) {
    return new ToyResult(Outcome.pending());
  }

  @Override
  public void run(StepContext context) {
    context.kernels.gate(name(), context.pack, ToyFamily.PRIVATE).requirePassed(context.pack);
    context.save(new ToyResult(Outcome.of(context.timed(name(), new Time(context.pack, batches)))));
  }

  record ToyResult(Outcome<Rate> toy) implements StepResult {
    @Override
    public void describe(Run run, Description out) {
      toy.figures().ifPresent(rate -> out.rate("toy", rate));
      out.column("toy Mhash/s", toy.number(Rate::mhashPerS), 1);
    }

    @Override
    public void check(Run run, FigureCheck check) {
      check.rate("toy", toy);
    }
  }

  private record Time(Pack pack, int batches) implements Task<Rate> {
    @Override
    public Rate run(DeviceContext context) {
      try (TimedLaunches timed =
          new TimedLaunches(context.verified(pack, ToyFamily.PRIVATE), 0, SampleSize.LEAST)) {
        Timer.forBatches("toy", List.of(timed), batches, context.progress);
        return timed.checkedRate();
      }
    }
  }

  static final class Count implements Converter<Integer> {
    @Override
    public Integer read(Setting setting) {
      return setting.integer(1, 9);
    }
  }
}
