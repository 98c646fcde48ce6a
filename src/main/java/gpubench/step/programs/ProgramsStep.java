package gpubench.step.programs;

import gpubench.option.Converter;
import gpubench.pack.Pack;
import gpubench.pack.Programs;
import gpubench.result.Outcome;
import gpubench.step.RunPlan;
import gpubench.step.Step;
import gpubench.step.StepContext;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Times a pack's programs over its dataset, each in turns with the first. */
public final class ProgramsStep implements Step<ProgramsResult> {
  private static final int MOST = 500;

  @Option(
      names = "--programs",
      converter = Count.class,
      paramLabel = "N",
      description = "Times N programs over the dataset, each in turns with the pack's own (1).")
  private int asked = 1;

  @Override
  public String name() {
    return "programs";
  }

  @Override
  public ProgramsResult pending(RunPlan plan) {
    return new ProgramsResult(null);
  }

  @Override
  public double usualSeconds(RunPlan plan) {
    return asked == 1 || count(plan.pack()) == 1
        ? 0
        : count(plan.pack()) * (2 + 0.4 * plan.batches());
  }

  @Override
  public void run(StepContext context) {
    if (asked == 1) {
      return;
    }
    Pack first = context.pack;
    int count = count(first);
    if (count < asked) {
      context.log.note(
          name()
              + ": pack "
              + first.name()
              + (count == 1
                  ? " has no program generator"
                  : " has only " + count + " over this dataset"));
    }
    Programs programs = new Programs(first);
    List<ProgramsResult.Entry> entries = new ArrayList<>();
    // The first takes turns with itself too, which shows what noise alone does.
    for (int places = 0; count > 1 && places < count; places++) {
      Programs.Drawn drawn =
          places == 0 ? new Programs.Drawn(first, Map.of(), 0) : programs.after(places);
      RunPlan plan = context.plan;
      Outcome<ProgramRate> rate =
          context.timed(
              name(),
              new TimeProgram(
                  first, drawn.pack(), plan.datasetMib(), plan.batches(), plan.sampleSize()));
      entries.add(new ProgramsResult.Entry(places + 1, drawn.changed(), rate));
      String which = "program " + (places + 1) + " of " + count;
      context.log.note(
          rate.figures()
              .map(
                  found ->
                      which
                          + ": "
                          + found.batches().inWords()
                          + ", "
                          + Text.fixed(found.ratio(), 3)
                          + " of the first's")
              .orElse("warning: " + which + " has no rate: " + rate.skipped()));
      context.save(new ProgramsResult(List.copyOf(entries)));
    }
  }

  private int count(Pack pack) {
    return Math.min(asked, new Programs(pack).count());
  }

  static final class Count implements Converter<Integer> {
    @Override
    public Integer read(Setting setting) {
      return setting.integer(1, MOST);
    }
  }
}
