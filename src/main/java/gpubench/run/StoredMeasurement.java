package gpubench.run;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.results.Run;
import gpubench.results.stored.FolderWriter;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What every command that measures one device into a folder has in common. It locks and opens the
 * device, starts the folder, saves it after each change, and ends it exactly once: as complete,
 * failed or interrupted, whichever comes first. {@link DeviceRun}, {@link MemoryRun} and {@link
 * HealthRun} add what is measured and which files hold it:
 *
 * <pre>{@code
 * phase(() -> {
 *   Figures figures = open().call(task);
 *   save(() -> result = figures);
 * });
 * complete();
 * }</pre>
 */
public abstract class StoredMeasurement {
  final DeviceSession session;
  final Progress log;
  final DeviceLock lock;
  private volatile @Nullable FolderWriter folder;
  private boolean ended;

  StoredMeasurement(DeviceSession session, Progress log) {
    this.session = session;
    this.log = log;
    lock = new DeviceLock(session.device, session.starter.environment);
  }

  abstract FolderWriter createFolder();

  /** Puts the files that follow from the result so far. */
  abstract void putResults(FolderWriter files);

  /** Gives the result its last status. Only a measurement that has failed has an error. */
  abstract void markEnded(String status, @Nullable BenchException error);

  /** Puts the files that are written only once, at the end. */
  abstract void putLastFiles(FolderWriter files);

  /** Returns the folder, or empty if the measurement ended before the device had opened. */
  public Optional<Path> path() {
    return Optional.ofNullable(folder).map(FolderWriter::path);
  }

  /**
   * Ends the measurement unless it has ended, and returns a line for the user. It prints nothing
   * itself, since the terminal may be stuck.
   */
  public synchronized Optional<String> interrupt() {
    if (ended) {
      return Optional.empty();
    }
    try {
      end(Run.INTERRUPTED, null);
      return path().map(path -> "interrupted: " + path + " keeps what was measured");
    } catch (BenchException unsaved) {
      return Optional.of("warning: " + unsaved.getMessage());
    }
  }

  /** Locks and opens the device, and then starts the folder unless that has been done. */
  final Bench open() {
    Bench bench = session.open(lock, log);
    startFolder();
    return bench;
  }

  final synchronized void startFolder() {
    // A folder that was started after an interruption would never get its checksums.
    if (ended) {
      throw new StoppedException("interrupted");
    }
    if (folder == null) {
      folder = createFolder();
    }
  }

  final FolderWriter folder() {
    return requireNonNull(folder);
  }

  /** Changes the result and saves it, unless the measurement has ended. */
  final synchronized void save(Runnable change) {
    if (!ended) {
      change.run();
      putResults(folder());
      folder().save();
    }
  }

  /** Does part of the work. A failure ends the measurement, whose folder keeps what it has. */
  final void phase(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      BenchException error = BenchException.from(e);
      session.close();
      try {
        end(Run.FAILED, error);
      } catch (BenchException unsaved) {
        log.note("warning: " + unsaved.getMessage());
      }
      lock.release();
      throw error;
    }
  }

  final void complete() {
    lock.release();
    end(Run.COMPLETE, null);
  }

  /** Returns a warning for each sign that somebody else has used the device. */
  final List<String> otherUse() {
    return Stream.concat(session.otherUse().stream(), lock.sharing().stream()).toList();
  }

  private synchronized void end(String status, @Nullable BenchException error) {
    if (ended) {
      return;
    }
    ended = true;
    markEnded(status, error);
    FolderWriter files = folder;
    if (files != null) {
      putLastFiles(files);
      putResults(files);
      files.finish();
    }
  }
}
