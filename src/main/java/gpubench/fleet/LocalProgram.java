package gpubench.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.system.Folders;
import gpubench.system.Shell;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a program such as ssh, tar or sbatch on this machine, with a timeout. The output goes to
 * temporary files, because a background process that the program leaves behind would hold a pipe
 * open.
 */
final class LocalProgram {
  private static final long MAX_OUTPUT_BYTES = 512L << 20;
  private static final int MAX_TEXT_BYTES = 4 << 20;

  // Slurm would pass these on to the job, or tar and Slurm would take options from them.
  private static final String UNWANTED_VARIABLES =
      "TAR_OPTIONS|GZIP|(CUDA|ROCR)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|SLURM_JOB_GPUS"
          + "|(SCANCEL|SQUEUE|SINFO)_\\w+";

  /** A program's exit status and output files. The status is -1 if it was killed from here. */
  record Ended(int status, Path folder) implements AutoCloseable {
    Path output() {
      return folder.resolve("out");
    }

    String text() {
      return start(output());
    }

    String errors() {
      return start(folder.resolve("err"));
    }

    /** Returns the last two lines of its standard error, joined into one. */
    String complaint() {
      List<String> lines = errors().lines().filter(line -> !line.isBlank()).toList();
      if (lines.isEmpty()) {
        return status < 0 ? "no answer in time" : "status " + status;
      }
      return Text.oneLine(
          String.join("; ", lines.subList(Math.max(0, lines.size() - 2), lines.size())));
    }

    @Override
    public void close() {
      Folders.discard(folder);
    }

    private static String start(Path file) {
      try (InputStream stream = Files.newInputStream(file)) {
        return new String(stream.readNBytes(MAX_TEXT_BYTES), UTF_8);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private final ProcessBuilder builder;
  private byte[] text = new byte[0];
  private @Nullable Path file;
  private long offset;
  private Duration patience = Duration.ofMinutes(1);
  private BooleanSupplier abandoned = () -> false;

  LocalProgram(List<String> command) {
    // In a session of its own, it can neither prompt on the terminal nor be cut off by its Ctrl-C.
    builder = new ProcessBuilder("setsid");
    builder.command().addAll(command);
    builder.environment().put("SSH_ASKPASS_REQUIRE", "never");
    Shell.removeSecrets(builder.environment());
    builder.environment().keySet().removeIf(name -> name.matches(UNWANTED_VARIABLES));
  }

  static LocalProgram of(Object... command) {
    return new LocalProgram(List.of()).with(command);
  }

  LocalProgram with(Object... arguments) {
    Stream.of(arguments).map(String::valueOf).forEach(builder.command()::add);
    return this;
  }

  LocalProgram reading(String input) {
    text = input.getBytes(UTF_8);
    return this;
  }

  /** Sends the file to its standard input from offset {@code from}, after any text. */
  LocalProgram reading(Path input, long from) {
    file = input;
    offset = from;
    return this;
  }

  LocalProgram within(Duration limit) {
    patience = limit;
    return this;
  }

  /** Kills the program as soon as the condition holds. */
  LocalProgram unless(BooleanSupplier condition) {
    abandoned = condition;
    return this;
  }

  Ended run() {
    Path folder = Folders.temporary();
    try {
      File out = folder.resolve("out").toFile();
      File err = folder.resolve("err").toFile();
      Process process = builder.redirectOutput(out).redirectError(err).start();
      Thread.ofPlatform().daemon().start(() -> feed(process));
      long start = System.nanoTime();
      while (!process.waitFor(200, TimeUnit.MILLISECONDS)) {
        if (abandoned.getAsBoolean()
            || System.nanoTime() - start > patience.toNanos()
            || out.length() + err.length() > MAX_OUTPUT_BYTES) {
          process.destroyForcibly().waitFor();
          return new Ended(-1, folder);
        }
      }
      return new Ended(process.exitValue(), folder);
    } catch (IOException e) {
      Folders.discard(folder);
      throw new UnavailableException(
          "cannot run " + builder.command().getFirst(), e, "Install util-linux.");
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts this thread", e);
    }
  }

  /** Returns its standard output, or fails with "{@code failure}: its complaint. {@code fix}". */
  String runOrFail(String failure, String fix) {
    try (Ended ended = run()) {
      if (ended.status() != 0) {
        throw new UnavailableException(
            (failure + ": " + ended.complaint().replaceFirst("\\.$", "") + ". " + fix).strip());
      }
      return ended.text();
    }
  }

  private void feed(Process process) {
    try (OutputStream input = process.getOutputStream()) {
      input.write(text);
      if (file != null) {
        try (InputStream content = Files.newInputStream(file)) {
          content.skipNBytes(offset);
          content.transferTo(input);
        }
      }
    } catch (IOException _) {
      // The program has ended early, and its status will say why.
    }
  }
}
