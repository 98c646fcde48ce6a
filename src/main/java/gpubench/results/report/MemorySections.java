package gpubench.results.report;

import gpubench.results.MemoryMap;
import gpubench.results.MemoryMapFile;
import gpubench.results.Question;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;

/** The results of the command 'memory', as a section of a report or as rows of CSV. */
final class MemorySections {
  private MemorySections() {}

  static Section of(List<MemoryMapFile> maps) {
    return new Section(
        Question.MEMORY.words,
        maps.stream()
            .map(
                result ->
                    StudySections.block(
                        Text.oneLine(result.device().title()),
                        result.map().answer(),
                        result.allWarnings()))
            .toList());
  }

  /** A point that has no trusted figures leaves their cells empty, and says why. */
  static List<List<String>> rows(List<MemoryMapFile> maps) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "card",
            "status",
            "dataset_mib",
            "read_bytes",
            "reads_per_s",
            "latency_ns",
            "warnings"));
    for (MemoryMapFile result : maps) {
      for (MemoryMap.Point point : result.points()) {
        rows.add(
            List.of(
                Text.oneLine(result.device().title()),
                result.status(),
                String.valueOf(point.datasetMib()),
                String.valueOf(point.readBytes()),
                point.trusted().map(figures -> Text.exact(figures.readsPerS())).orElse(""),
                point.trusted().map(figures -> Text.exact(figures.latencyNs())).orElse(""),
                Text.oneLine(String.join(" ", new MemoryMap(List.of(point)).warnings()))));
      }
    }
    return rows;
  }
}
