package gpubench.results.step;

import gpubench.results.Description;
import gpubench.results.FigureCheck;
import gpubench.results.MemoryMap;
import gpubench.results.Question;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.text.Markdown;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The memory map of {@code --memory}, which a run without that option does not have. */
public record MemoryResult(@Nullable MemoryMap memory) implements StepResult {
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
