package gpubench.step.memory;

import gpubench.result.Description;
import gpubench.result.FigureCheck;
import gpubench.result.MemoryMap;
import gpubench.result.Question;
import gpubench.result.Run;
import gpubench.result.StepFiles;
import gpubench.result.StepResult;
import gpubench.step.MapMemory;
import gpubench.step.RunPlan;
import gpubench.step.Sizes;
import gpubench.step.Step;
import gpubench.step.StepContext;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Does in a run what the command 'memory' does, so that a study's page can show it. */
public final class MemoryStep implements Step<MemoryStep.MemoryResult> {
  @Option(
      names = "--memory",
      converter = Sizes.Reader.class,
      paramLabel = "A,B,...",
      description = "Also does what 'memory' does, at these sizes in MiB or auto (none).")
  private Sizes asked = new Sizes(false, List.of());

  /** The points, which a run without the option does not have. */
  record MemoryResult(@Nullable MemoryMap memory) implements StepResult {
    @Override
    public void describe(Run run, Description out) {
      if (memory != null) {
        out.answer(Question.MEMORY, memory.answer());
      }
    }

    @Override
    public void check(Run run, FigureCheck check) {
      // The points keep no samples.
    }

    @Override
    public void write(StepFiles files) {
      if (memory != null) {
        memory
            .answer()
            .tables()
            .forEach(
                table ->
                    files.add(
                        "memory.txt",
                        Stream.concat(Markdown.table(table).stream(), Stream.of("")).toList()));
        files.add(
            "memory.txt",
            Stream.concat(memory.warnings().stream(), Stream.of(memory.answer().sentence()))
                .toList());
      }
    }
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public MemoryResult pending(RunPlan plan) {
    return new MemoryResult(null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return asked.usualCount() * MemoryMap.WIDTHS.size() * MapMemory.SECONDS_FOR_A_POINT;
  }

  @Override
  public void run(StepContext context) {
    if (asked.usualCount() > 0) {
      context.attempt(() -> measure(context)).ifPresent(error -> context.missing(name(), error));
    }
  }

  private void measure(StepContext context) {
    Consumer<MemoryMap> save = soFar -> context.save(new MemoryResult(soFar));
    MapMemory task = MapMemory.of(asked, context.device, context.plan.tuning().quick());
    MemoryMap map = context.timed(name(), () -> task.measureOn(context.bench, context.log, save));
    for (MemoryMap.Point point : map.points()) {
      context.missingUnlessMeasured(
          name() + " at " + Text.size(point.datasetMib()), point.outcome());
    }
    save.accept(map);
  }
}
