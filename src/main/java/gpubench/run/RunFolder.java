package gpubench.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.BenchException;
import gpubench.Failure;
import gpubench.hash.Sha256;
import gpubench.report.Report;
import gpubench.stored.RunResult;
import gpubench.stored.Runs;
import gpubench.stored.Verifier;
import gpubench.system.AtomicFile;
import gpubench.system.Folders;
import gpubench.system.Host;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A run's folder, kept up to date after every step. The first call to end it decides its status.
 */
final class RunFolder {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Path path;
  private final RunRecord run;
  private final RunLog log;
  private final ReservedSpace reserved;
  private final Map<String, String> written = new HashMap<>();

  RunFolder(RunRecord run, RunLog log) {
    this.run = run;
    this.log = log;
    path = create(run.plan.out(), "results-" + STAMP.format(run.started));
    reserved = new ReservedSpace(path);
    log.writeTo(path.resolve("run.log"));
  }

  Path path() {
    return path;
  }

  synchronized void update(Consumer<RunRecord> change) {
    if (run.status == RunRecord.Status.RUNNING) {
      change.accept(run);
      save();
    }
  }

  synchronized void addSeconds(String step, double seconds) {
    if (run.status == RunRecord.Status.RUNNING) {
      run.secondsByStep.merge(step, seconds, Double::sum);
    }
  }

  synchronized <T> T read(Function<RunRecord, T> reader) {
    return reader.apply(run);
  }

  synchronized ObjectNode json() {
    return ResultJson.of(run);
  }

  /** Ends the run as complete and adds its row to results.md, unless it was interrupted first. */
  synchronized Optional<Row> complete() {
    if (run.status != RunRecord.Status.RUNNING) {
      return Optional.empty();
    }
    Row row = Row.of(run);
    write(Verifier.ROW, lines(row.table()));
    ResultsFile results = new ResultsFile(run.plan.out());
    try {
      results.append(row);
    } catch (IOException e) {
      throw Failure.STOPPED.error(
          "cannot add the row to " + results.path(),
          e,
          "Copy it from " + path.resolve(Verifier.ROW) + ".");
    }
    end(RunRecord.Status.COMPLETE, null);
    return Optional.of(row);
  }

  synchronized void fail(BenchException error) {
    end(run.statusAfter(error), error.getMessage());
  }

  /** Returns false if the run had ended already. */
  synchronized boolean interrupt() {
    boolean running = run.status == RunRecord.Status.RUNNING;
    end(RunRecord.Status.INTERRUPTED, null);
    return running;
  }

  private void end(RunRecord.Status status, @Nullable String error) {
    if (run.status != RunRecord.Status.RUNNING) {
      return;
    }
    reserved.release();
    Folders.discard(path.resolve(Stage.FILE));
    run.status = status;
    run.parentPeakMib = Host.peakResidentMib().orElse(null);
    run.error = error;
    log.detail("status: " + Text.word(status) + (error == null ? "" : ": " + error));
    log.close();
    save();
    // On a disk that is nearly full the checksums matter more, so they take their room first.
    writeChecksums();
    try {
      write(
          Report.FILE,
          new Report(
                  List.of(
                      new Runs.Loaded(
                          String.valueOf(path.getFileName()), ResultJson.readBack(run))),
                  Map.of())
              .as(Report.Format.HTML));
      writeChecksums();
    } catch (BenchException e) {
      Folders.discard(path.resolve(Report.FILE));
      log.note("warning: " + e.getMessage() + " 'gpubench report' can make the page later.");
    }
  }

  private void writeChecksums() {
    write(
        Verifier.CHECKSUMS,
        lines(
            Folders.list(path, "*").stream()
                .filter(
                    file ->
                        Files.isRegularFile(file)
                            && !file.toFile().isHidden()
                            && !file.endsWith(Verifier.CHECKSUMS))
                .map(RunFolder::checksumLine)
                .toList()));
  }

  synchronized void save() {
    StepFiles.of(run).forEach((name, lines) -> write(name, lines(lines)));
    write(RunResult.FILE, Json.pretty(json()));
    if (run.status == RunRecord.Status.RUNNING) {
      write(Stage.FILE, lines(run.stage.lines(run)));
    }
  }

  private void write(String name, String text) {
    if (text.equals(written.get(name))) {
      return;
    }
    try {
      AtomicFile.replace(path.resolve(name), text.getBytes(UTF_8));
      written.put(name, text);
    } catch (IOException e) {
      throw Failure.STOPPED.error(
          "cannot write " + path.resolve(name), e, "Free some space, or choose another --out.");
    }
  }

  private static String checksumLine(Path file) {
    try {
      return Sha256.hex(Files.readAllBytes(file)) + "  " + file.getFileName();
    } catch (IOException e) {
      throw Failure.STOPPED.error("cannot read " + file + " back", e, "Check the disk.");
    }
  }

  private static String lines(List<String> lines) {
    return String.join("\n", lines) + "\n";
  }

  private static Path create(Path parent, String name) {
    try {
      return Folders.createNew(parent, name);
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          "cannot make a run folder in " + parent, e, "Give --out a writable folder.");
    }
  }
}
