package gpubench.run;

import gpubench.child.Bench;
import gpubench.results.MemoryMap;
import gpubench.results.MemoryMap.MemoryMapFile;
import gpubench.results.Run;
import gpubench.results.report.Report;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderWriter;
import gpubench.run.step.MemorySweep;
import gpubench.system.Progress;
import gpubench.system.Version;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.text.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The command {@code memory}: runs the probe alone on one device, and saves after each point. */
public final class MemoryRun extends StoredMeasurement {
  private final Path out;
  private MemoryMap map = new MemoryMap(List.of());
  private String status = Run.RUNNING;
  private @Nullable String error;

  public MemoryRun(DeviceSession session, Path out, Progress user) {
    super(session, user);
    this.out = out;
  }

  /** Fails if no point could be measured. The folder keeps the figures however the run ends. */
  public void measure(MemorySweep sweep) {
    Consumer<MemoryMap> keep = soFar -> save(() -> map = soFar);
    phase(
        () -> {
          Bench bench = open();
          keep.accept(map);
          MemoryMap measured = sweep.measureOn(bench, log, keep);
          keep.accept(measured);
          if (measured.points().stream().allMatch(point -> point.outcome().figures().isEmpty())) {
            throw new OutOfMemoryException(
                "nothing was measured. Give --sweep a smaller size, since %s",
                measured.warnings().getFirst());
          }
          session.close();
          complete();
        });
  }

  public synchronized MemoryMapFile result() {
    List<String> warnings = Stream.concat(otherUse().stream(), map.warnings().stream()).toList();
    return new MemoryMapFile(
        status, error, session.device, map.points(), warnings, Version.current().version());
  }

  @Override
  FolderWriter createFolder() {
    return FolderWriter.create(FolderKind.MEMORY, out, session.starter.clock.now(), log);
  }

  @Override
  void putResults(FolderWriter files) {
    files.put(FolderKind.MEMORY.mainFile, Json.pretty(result()));
  }

  @Override
  void markEnded(String lastStatus, @Nullable BenchException failure) {
    status = lastStatus;
    error = failure == null ? null : failure.getMessage();
  }

  @Override
  void putLastFiles(FolderWriter files) {
    files.put(Report.FILE, Report.of(result()).as(Report.Format.HTML));
  }
}
