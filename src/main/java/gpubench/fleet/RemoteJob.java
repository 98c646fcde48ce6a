package gpubench.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gpubench.system.Shell;
import gpubench.system.error.UnavailableException;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** One job's folder on a host, through the verbs of host.sh. */
final class RemoteJob {
  private static final String SCRIPT = SavedText.ofResource(RemoteJob.class, "host.sh");
  private static final String MARKER = "\ngpubench-reply\n";
  private static final Duration FOR_A_TRANSFER = Duration.ofHours(1);

  // For the run folders, and the compilers' temporary files.
  private static final long WORKING_KIB = 64 << 10;

  /** The lines of an answer, by their first words. */
  record Answer(Map<String, List<String>> valuesByWord) {
    List<String> all(String word) {
      return valuesByWord.getOrDefault(word, List.of());
    }

    String one(String word) {
      return all(word).stream().findFirst().orElse("");
    }

    DoubleStream numbers(String word) {
      return all(word).stream()
          .filter(value -> value.matches("\\d{1,18}(\\.\\d+)?(E-?\\d)?"))
          .mapToDouble(Double::parseDouble);
    }
  }

  private final Connection shell;
  private final String parent;
  private final String job;

  RemoteJob(Connection shell, String parent, String job) {
    this.shell = shell;
    this.parent = parent;
    this.job = job;
  }

  String job() {
    return job;
  }

  /** Returns the archives that the host lacks. Refuses a host that cannot take the run. */
  List<Archive> probe(Payload uploads, BooleanSupplier abandoned) {
    Answer answer =
        answer(
            "look at the host",
            tool("probe", uploads.archives().stream().map(Archive::sha256).toList())
                .within(Duration.ofMinutes(1), abandoned));
    if (!answer.one("system").equals(uploads.system())) {
      throw new UnavailableException(
          "it is %s, and the bundle is for %s. Give --bundle one for that system",
          answer.one("system"), uploads.system());
    }
    if (!answer.all("lacks").isEmpty()) {
      throw new UnavailableException(
          "it lacks %s. Install %s there",
          String.join(", ", answer.all("lacks")),
          answer.all("lacks").stream()
              .map(RemoteJob::packageOf)
              .distinct()
              .collect(Collectors.joining(" and ")));
    }
    List<Archive> lacking =
        uploads.archives().stream()
            .filter(archive -> !answer.all("has").contains(archive.sha256()))
            .toList();
    long needed = WORKING_KIB + lacking.stream().mapToLong(Archive::neededKib).sum();
    long free = (long) answer.numbers("free").findFirst().orElse(Double.MAX_VALUE);
    if (free < needed) {
      throw new UnavailableException(
          "it is out of disk: %s MiB are free, and the run takes %s. Free some, or name another"
              + " disk with %s",
          free >> 10,
          Math.ceilDiv(needed, 1024),
          shell.equals(Connection.LOCAL) ? "--out" : "--remote-dir");
    }
    return lacking;
  }

  private static String packageOf(String tool) {
    return switch (tool) {
      case "sha256sum", "timeout" -> "coreutils";
      case "setsid" -> "util-linux";
      default -> tool;
    };
  }

  void send(Archive archive, Path folder, BooleanSupplier abandoned) {
    answer(
        "send a file",
        tool("receive", List.of(archive.sha256()))
            .reading(archive.in(folder), 0)
            .within(FOR_A_TRANSFER, abandoned));
  }

  /** Does nothing where the job has been started. */
  void start(List<String> work) {
    answer(
        "start the run", tool("start", Stream.concat(Stream.of(SCRIPT), work.stream()).toList()));
  }

  Answer poll(int patienceSeconds) {
    return answer("ask after the run", tool("poll", List.of(String.valueOf(patienceSeconds))));
  }

  void stop() {
    answer("stop the run", tool("stop", List.of()));
  }

  /** Unpacks the job's log and its folder "out". */
  void fetch(Path into) throws IOException {
    try (LocalProgram.Ended ended =
            tool("fetch", List.of()).within(FOR_A_TRANSFER, () -> false).run();
        InputStream output = Files.newInputStream(ended.output())) {
      int start =
          requireDone(
              "fetch the results", ended, new String(output.readNBytes(1 << 20), ISO_8859_1));
      LocalProgram.of(
              "tar",
              "-xf",
              "-",
              "--no-same-owner",
              "--no-same-permissions",
              "--no-unquote",
              "-C",
              into.toAbsolutePath())
          .reading(ended.output(), start)
          .requireSuccess("cannot unpack the results", "");
    }
  }

  void clean() {
    answer("remove the job's folder", tool("clean", List.of()));
  }

  /** As a whole script. */
  String script(String verb, List<String> arguments) {
    return "set -- "
        + Shell.words(Stream.concat(Stream.of(verb, parent, job), arguments.stream()).toList())
        + "\n"
        + SCRIPT;
  }

  private LocalProgram tool(String verb, List<String> arguments) {
    return new LocalProgram(shell.command()).reading(Connection.firstLine(script(verb, arguments)));
  }

  private Answer answer(String action, LocalProgram tool) {
    try (LocalProgram.Ended ended = tool.run()) {
      String text = ended.text();
      return new Answer(
          text.substring(requireDone(action, ended, text))
              .lines()
              .map(line -> Text.oneLine(line).split(" ", 2))
              .filter(words -> words.length == 2)
              .collect(
                  Collectors.groupingBy(
                      words -> words[0],
                      Collectors.mapping(words -> words[1], Collectors.toList()))));
    }
  }

  /** Gives where the answer starts in the output. */
  private int requireDone(String action, LocalProgram.Ended ended, String output) {
    shell.requireReached(ended);
    if (!output.contains(MARKER) && ended.status() >= 0) {
      throw new UnavailableException(
          "it does not run commands ('"
              + Text.oneLine(
                  (output + ended.errors()).strip().lines().findFirst().orElse("no answer"))
              + "'). Check the user's name, and use a direct SSH address rather than a provider's"
              + " proxy");
    }
    if (ended.status() != 0) {
      throw new UnavailableException("cannot " + action + ": " + ended.complaint());
    }
    return output.indexOf(MARKER) + MARKER.length();
  }
}
