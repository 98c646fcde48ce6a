package gpubench.results.step;

import gpubench.results.Answer;
import gpubench.results.Description;
import gpubench.results.MemoryMap;
import gpubench.results.Run;
import gpubench.results.StepFiles;
import gpubench.results.StepResult;
import gpubench.text.Markdown;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memory map of {@code --memory}, or null for a run without that option. */
public record MemoryResult(@Nullable MemoryMap memory) implements StepResult {
  @Override
  public void describe(Run run, List<Description.Part> out) {
    if (memory != null) {
      memory.answer().addTo(out);
    }
  }

  @Override
  public void write(StepFiles files) {
    if (memory != null) {
      Answer answer = memory.answer();
      for (List<List<String>> table : answer.tables()) {
        Markdown.table(table).forEach(line -> files.add("memory.txt", line));
        files.add("memory.txt", "");
      }
      memory.warnings().forEach(warning -> files.add("memory.txt", warning));
      files.add("memory.txt", answer.sentence());
    }
  }
}
