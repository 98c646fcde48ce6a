package gpubench.run;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import gpubench.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes progress on to the user, and writes each line with its time to run.log. */
public final class RunLog implements Progress {
  private final Progress user;
  private final List<String> lines = new ArrayList<>();
  private int written;
  private @Nullable Path file;
  private boolean closed;

  RunLog(Progress user) {
    this.user = user;
  }

  @Override
  public void note(String line) {
    user.note(line);
    detail(line);
  }

  @Override
  public synchronized void detail(String line) {
    if (closed) {
      return;
    }
    lines.add(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + line);
    if (file == null) {
      return;
    }
    try {
      Files.write(file, lines.subList(written, lines.size()), CREATE, APPEND);
      written = lines.size();
    } catch (IOException _) {
      // The lines wait for the next try, and the whole log is saved with the results.
    }
  }

  @Override
  public void working(Activity activity) {
    user.working(activity);
  }

  /** Sets the file. Until the run has a folder, the lines wait in memory. */
  synchronized void writeTo(Path logFile) {
    file = logFile;
  }

  /** Ends the log, which must not change once the checksums are written, and returns its text. */
  synchronized String close() {
    closed = true;
    return String.join("\n", lines) + "\n";
  }
}
