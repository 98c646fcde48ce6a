package gpubench.run;

import gpubench.child.task.Bench;
import gpubench.results.MemoryMap;
import gpubench.results.MemoryMapFile;
import gpubench.results.Run;
import gpubench.results.report.Report;
import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderWriter;
import gpubench.run.step.MapMemory;
import gpubench.system.Progress;
import gpubench.system.Version;
import gpubench.system.error.BenchException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.text.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the probe alone on one device, with no pack, and saves its folder after each point. */
public final class MemoryRun {
  private final MeasuringProcess process;
  private final DeviceLock lock;
  private final Path out;
  private final Progress user;

  private @Nullable FolderWriter folder;
  private MemoryMap map = new MemoryMap(List.of());
  private String status = Run.RUNNING;
  private @Nullable String error;

  public MemoryRun(MeasuringProcess process, Path out, Progress user) {
    this.process = process;
    this.out = out;
    this.user = user;
    lock = new DeviceLock(process.device, System.getenv());
  }

  /** Fails if no point could be measured. The folder keeps the figures however the run ends. */
  public void measure(MapMemory task) {
    try (process) {
      Bench bench = process.open(lock, user);
      startTheFolder();
      save(task.measureOn(bench, user, this::save));
      requireAFigure();
    } catch (RuntimeException e) {
      BenchException failure = BenchException.from(e);
      endQuietly(Run.FAILED, failure.getMessage()).ifPresent(user::note);
      throw failure;
    } finally {
      lock.release();
    }
    end(Run.COMPLETE, null);
  }

  /** Ends the run unless it has ended. Returns a warning if it could not be saved in --out. */
  public Optional<String> interrupt() {
    return endQuietly(Run.INTERRUPTED, null);
  }

  /** Returns empty if the run ended before the device had opened. */
  public synchronized Optional<Path> path() {
    return Optional.ofNullable(folder).map(FolderWriter::path);
  }

  public synchronized MemoryMapFile result() {
    List<String> warnings = new ArrayList<>();
    process.otherUse().ifPresent(warnings::add);
    lock.sharing().ifPresent(warnings::add);
    warnings.addAll(map.warnings());
    return new MemoryMapFile(
        status, error, process.device, map.points(), warnings, Version.current().version());
  }

  private synchronized void startTheFolder() {
    if (status.equals(Run.RUNNING)) {
      folder = FolderWriter.create(FolderKind.MEMORY, out, Instant.now(), user);
      save(map);
    }
  }

  private synchronized void save(MemoryMap soFar) {
    if (folder != null && status.equals(Run.RUNNING)) {
      map = soFar;
      folder.put(FolderKind.MEMORY.mainFile, Json.pretty(result()));
      folder.save();
    }
  }

  private synchronized void requireAFigure() {
    if (map.points().stream().allMatch(point -> point.outcome().figures().isEmpty())) {
      throw new OutOfMemoryException(
          "nothing was measured. Give --sweep a smaller size, since %s", map.warnings().getFirst());
    }
  }

  private Optional<String> endQuietly(String how, @Nullable String reason) {
    try {
      end(how, reason);
      return Optional.empty();
    } catch (BenchException notInOut) {
      return Optional.of("warning: " + notInOut.getMessage());
    }
  }

  /** The first call decides the status. */
  private synchronized void end(String how, @Nullable String reason) {
    if (!status.equals(Run.RUNNING)) {
      return;
    }
    status = how;
    error = reason;
    if (folder != null) {
      folder.put(FolderKind.MEMORY.mainFile, Json.pretty(result()));
      folder.put(Report.FILE, Report.of(result()).as(Report.Format.HTML));
      folder.finish();
    }
  }
}
