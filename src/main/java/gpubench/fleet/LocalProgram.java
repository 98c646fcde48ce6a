package gpubench.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.system.Folders;
import gpubench.system.Secrets;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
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
 * A program of this machine, run to its end. Its output goes to files, so that nothing it leaves
 * behind can hold a pipe open.
 */
final class LocalProgram {
  private static final long MAX_OUTPUT_BYTES = 512L << 20;
  private static final int MAX_TEXT_BYTES = 4 << 20;

  /** What a program left. It must be closed. A status of -1 means that it was ended from here. */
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

    /** The last lines of its standard error, as one. */
    String complaint() {
      List<String> lines = errors().lines().filter(line -> !line.isBlank()).toList();
      return lines.isEmpty()
          ? status < 0 ? "no answer in time" : "status " + status
          : Text.oneLine(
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
    builder = new ProcessBuilder(Stream.concat(Stream.of("setsid"), command.stream()).toList());
    builder.environment().put("SSH_ASKPASS_REQUIRE", "never");
    Secrets.removeFrom(builder.environment());
    // Slurm hands the whole environment to the job, and tar takes options from it.
    builder
        .environment()
        .keySet()
        .removeIf(
            name ->
                name.matches(
                    "TAR_OPTIONS|GZIP|(CUDA|ROCR)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|SLURM_JOB_GPUS|SCANCEL_\\w+|SQUEUE_\\w+|SINFO_\\w+"));
  }

  static LocalProgram of(Object... command) {
    return new LocalProgram(Stream.of(command).map(String::valueOf).toList());
  }

  LocalProgram with(String variable, String value) {
    builder.environment().put(variable, value);
    return this;
  }

  LocalProgram reading(String input) {
    text = input.getBytes(UTF_8);
    return this;
  }

  /** Feeds it the file from that byte on, after any text. */
  LocalProgram reading(Path input, long from) {
    file = input;
    offset = from;
    return this;
  }

  LocalProgram within(Duration limit, BooleanSupplier unless) {
    patience = limit;
    abandoned = unless;
    return this;
  }

  Ended run() {
    Path folder = Folders.temporary();
    try {
      Process process =
          builder
              .redirectOutput(folder.resolve("out").toFile())
              .redirectError(folder.resolve("err").toFile())
              .start();
      Thread.ofPlatform().daemon().start(() -> feed(process));
      long start = System.nanoTime();
      while (!process.waitFor(200, TimeUnit.MILLISECONDS)) {
        if (abandoned.getAsBoolean()
            || System.nanoTime() - start > patience.toNanos()
            || Files.size(folder.resolve("out")) + Files.size(folder.resolve("err"))
                > MAX_OUTPUT_BYTES) {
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

  /** Runs it, or fails with "{@code failure}: its complaint. {@code fix}". */
  void requireSuccess(String failure, String fix) {
    output(failure, fix);
  }

  /** Returns its standard output, or fails as {@link #requireSuccess} does. */
  String output(String failure, String fix) {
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
