package gpubench.family.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.algorithm.Reference;
import gpubench.system.error.BadInputException;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A program that a manifest names as its reference or its generator. It runs in the pack's folder
 * with no shell, and gets the pack's parameters as environment variables.
 *
 * @param origin the field that names it, for errors
 * @param seconds the timeout for one answer
 */
record UserCommand(
    String origin, List<String> words, URI folder, Map<String, Long> parameters, int seconds) {
  // Any variable might hold a secret, so the program gets only those that it needs to start.
  private static final Pattern PASSED_ON =
      Pattern.compile(
          "PATH|HOME|TMPDIR|LANG|LC_[A-Z]+|LD_LIBRARY_PATH|PYTHON(PATH|HOME)|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME");
  private static final int USUAL_SECONDS = 60;
  private static final int MOST_SECONDS = 3000;
  private static final int MOST_SOURCE_BYTES = 16 << 20;

  static UserCommand read(Field field, URI folder, Map<String, Long> parameters) {
    Field command = field.get("command");
    command.require(
        command.node().isArray(), "a list of words, such as [\"python3\", \"reference.py\"]");
    List<String> words = new ArrayList<>();
    for (Field word : command.items(1, Field.MAX_ENTRIES)) {
      word.require(!word.text().contains("\0"), "free of the character 0");
      words.add(word.text());
    }
    int seconds = field.get("seconds", USUAL_SECONDS).integer(1, MOST_SECONDS);
    return new UserCommand(command.origin(), words, folder, parameters, seconds);
  }

  /**
   * Makes the pack's digest cover the files that the command names, and those that "files" lists.
   * Returns their digests.
   */
  @CanIgnoreReturnValue
  static List<String> addFiles(Field field, PackContents contents) {
    List<Field> files = new ArrayList<>();
    for (Field word : field.itemsOf("command")) {
      String name = word.text().replaceFirst("^\\./", "");
      if (name.matches("\\w[\\w .+/-]{0,90}") && !name.contains("..") && contents.exists(name)) {
        files.add(word.withValue(TextNode.valueOf(name)));
      }
    }
    files.addAll(field.itemsOf("files"));
    return files.stream().map(file -> contents.data(file).sha256()).toList();
  }

  Running start(int datasetMib) {
    ProcessBuilder builder = new ProcessBuilder(words).directory(Path.of(folder).toFile());
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(PASSED_ON.asMatchPredicate().negate());
    parameters.forEach(
        (name, value) ->
            environment.put("GPUBENCH_" + name.toUpperCase(Locale.ROOT), value.toString()));
    environment.put("GPUBENCH_DATASET_MIB", String.valueOf(datasetMib));
    try {
      return new Running(builder.start());
    } catch (IOException e) {
      String reason = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      throw new Reference.Missing(sentence("cannot be started: " + reason, cureForStart(reason)));
    }
  }

  private String cureForStart(String reason) {
    String program = words.getFirst();
    boolean inThePack = new File(Path.of(folder).toFile(), program).isFile();
    if (reason.contains("Permission denied") || reason.contains("Exec format error")) {
      return "Make it executable with chmod +x, or put its interpreter first in the command.";
    }
    if (!reason.contains("No such file")) {
      return "Check the limits on processes, memory and open files.";
    }
    if (inThePack) {
      return program.contains("/")
          ? "The file is there, so its interpreter is missing. Check its #! line, which must not"
              + " end in CRLF."
          : "It is in the pack's folder, so write it as ./" + program + ".";
    }
    return program.contains(" ")
        ? "No shell splits the command, so make each word an entry of the list."
        : "Install it, or correct the command.";
  }

  /** Runs a generator to its end, and returns the source that it printed. */
  String output(int datasetMib) {
    try (Running running = start(datasetMib)) {
      Callable<byte[]> readAll =
          () -> {
            running.process.getOutputStream().close();
            return running.process.getInputStream().readNBytes(MOST_SOURCE_BYTES + 1);
          };
      byte[] printed = running.inTime("Make it faster, or raise seconds beside it.", readAll);
      if (printed.length > MOST_SOURCE_BYTES) {
        String limit =
            "printed more than "
                + (MOST_SOURCE_BYTES >> 20)
                + " MiB, which is the limit for a source";
        throw new BadInputException(sentence(limit, "Put large tables into a buffer's file."));
      }
      if (printed.length == 0 || !running.succeeded()) {
        throw new BadInputException(
            running.ending(printed.length == 0 ? " with no source printed" : ""));
      }
      return SavedText.decode(printed);
    }
  }

  /** Returns an error message that names the command, what it did, and the fix. */
  String sentence(String what, String fix) {
    return Text.oneLine(
        String.format("%s (%s) %s. %s", origin, String.join(" ", words), what, fix));
  }

  /** The command's process. Every wait for it has a timeout, since it may hang. */
  final class Running implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(2);

    final Process process;
    private final ExecutorService threads =
        Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
    private final Future<String> lastComplaint;

    private Running(Process process) {
      this.process = process;
      Stream<String> errors = process.errorReader(UTF_8).lines().filter(line -> !line.isBlank());
      lastComplaint = threads.submit(() -> errors.reduce("", (_, later) -> later));
    }

    /** Runs an exchange with the process. {@code fix} is the advice if it times out. */
    <T> T inTime(String fix, Callable<T> exchange) {
      try {
        return threads.submit(exchange).get(seconds, TimeUnit.SECONDS);
      } catch (TimeoutException e) {
        close();
        throw new BadInputException(
            sentence("is too slow: it gave no answer in " + seconds + " s", fix));
      } catch (ExecutionException | InterruptedException e) {
        throw new BadInputException(ending(""));
      }
    }

    boolean succeeded() {
      return hasEnded() && process.exitValue() == 0;
    }

    /** Returns a message that says how the process ended, and quotes its last error line. */
    String ending(String when) {
      String how = hasEnded() ? "ended with status " + process.exitValue() : "closed its output";
      String said;
      try {
        said = lastComplaint.get(GRACE.toSeconds(), TimeUnit.SECONDS);
      } catch (ExecutionException | InterruptedException | TimeoutException _) {
        said = "";
      }
      return sentence(
          how + when + (said.isEmpty() ? "" : ", after saying '" + said.strip() + "'"),
          "Run it in the pack's folder to find out why.");
    }

    @Override
    public void close() {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.toHandle().destroyForcibly();
      threads.shutdown();
    }

    private boolean hasEnded() {
      try {
        return process.waitFor(GRACE);
      } catch (InterruptedException _) {
        return false;
      }
    }
  }
}
