package gpubench.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gpubench.fleet.HostStatus.State;
import gpubench.fleet.Payload.Archive;
import gpubench.system.Shell;
import gpubench.system.error.UnavailableException;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * One job on a host. Each method sends the script host.sh over the connection, runs one of its
 * verbs, and reads the answer. So a host needs nothing installed, and the job outlives the
 * connection.
 *
 * @param parent the host's folder in which host.sh keeps its own, or "" for the home folder
 * @param job the job's unique name
 */
record RemoteJob(Connection connection, String parent, String job) implements JobControl {
  private static final String SCRIPT = SavedText.ofResource(RemoteJob.class, "host.sh");
  private static final String MARKER = "\ngpubench-reply\n";
  private static final Duration FOR_A_TRANSFER = Duration.ofHours(1);
  private static final int POLL_SECONDS = 3;

  // Room for the run folders and the compilers' temporary files.
  private static final long WORKING_KIB = 64 << 10;

  /** What host.sh printed. Each line is a word and a value, as in "state running". */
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

  /** Returns the archives that the host lacks. Refuses a host that cannot take the run. */
  List<Archive> probe(Payload payload, BooleanSupplier abandoned) {
    List<String> checksums = payload.archives().stream().map(Archive::sha256).toList();
    Answer answer =
        answer(
            "look at the host",
            command("probe", checksums).within(Duration.ofMinutes(1), abandoned));
    if (!answer.one("system").equals(payload.system())) {
      throw new UnavailableException(
          "it is %s, and the bundle is for %s. Give --bundle one for that system",
          answer.one("system"), payload.system());
    }
    List<String> tools = answer.all("lacks");
    if (!tools.isEmpty()) {
      List<String> packages = tools.stream().map(RemoteJob::packageOf).distinct().toList();
      throw new UnavailableException(
          "it lacks %s. Install %s there",
          String.join(", ", tools), String.join(" and ", packages));
    }
    List<Archive> lacking = new ArrayList<>(payload.archives());
    lacking.removeIf(archive -> answer.all("has").contains(archive.sha256()));
    long needed = WORKING_KIB + lacking.stream().mapToLong(Archive::neededKib).sum();
    long free = (long) answer.numbers("free").findFirst().orElse(Double.MAX_VALUE);
    if (free < needed) {
      throw new UnavailableException(
          "it is out of disk: %s MiB are free, and the run takes %s. Free some, or name another"
              + " disk with %s",
          free >> 10,
          Math.ceilDiv(needed, 1024),
          connection.equals(Connection.LOCAL) ? "--out" : "--remote-dir");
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
    LocalProgram receive =
        command("receive", List.of(archive.sha256())).reading(archive.in(folder), 0);
    answer("send a file", receive.within(FOR_A_TRANSFER, abandoned));
  }

  @Override
  public void start(List<String> work) {
    answer(
        "start the run",
        command("start", Stream.concat(Stream.of(SCRIPT), work.stream()).toList()));
  }

  @Override
  public News poll(boolean wait) {
    Answer answer =
        answer(
            "ask after the run", command("poll", List.of(String.valueOf(wait ? POLL_SECONDS : 0))));
    return switch (answer.one("state")) {
      case "running" -> new News(State.RUNNING, "", answer);
      case "ended" -> new News(State.FETCHING, "", answer);
      default -> new News(State.WAITING, "", answer);
    };
  }

  @Override
  public void stop() {
    answer("stop the run", command("stop", List.of()));
  }

  /** Unpacks the job's log and its folder "out". */
  void fetch(Path into) throws IOException {
    try (LocalProgram.Ended ended =
            command("fetch", List.of()).within(FOR_A_TRANSFER, () -> false).run();
        InputStream output = Files.newInputStream(ended.output())) {
      String head = new String(output.readNBytes(1 << 20), ISO_8859_1);
      int start = requireDone("fetch the results", ended, head);
      LocalProgram.of("tar", "-xf", "-", "--no-same-owner", "--no-same-permissions", "--no-unquote")
          .withArguments(List.of("-C", into.toAbsolutePath().toString()))
          .reading(ended.output(), start)
          .requireSuccess("cannot unpack the results", "");
    }
  }

  void clean() {
    answer("remove the job's folder", command("clean", List.of()));
  }

  /** Returns host.sh, preceded by a line that sets its arguments. */
  String script(String verb, List<String> arguments) {
    return "set -- "
        + Shell.words(List.of(verb, parent, job))
        + " "
        + Shell.words(arguments)
        + "\n"
        + SCRIPT;
  }

  private LocalProgram command(String verb, List<String> arguments) {
    return new LocalProgram(connection.command())
        .reading(Connection.firstLine(script(verb, arguments)));
  }

  private Answer answer(String action, LocalProgram tool) {
    try (LocalProgram.Ended ended = tool.run()) {
      String text = ended.text();
      Map<String, List<String>> values = new HashMap<>();
      for (String line : text.substring(requireDone(action, ended, text)).lines().toList()) {
        String[] words = Text.oneLine(line).split(" ", 2);
        if (words.length == 2) {
          values.computeIfAbsent(words[0], _ -> new ArrayList<>()).add(words[1]);
        }
      }
      return new Answer(values);
    }
  }

  /** Throws unless the verb succeeded. Returns where its answer starts in the output. */
  private int requireDone(String action, LocalProgram.Ended ended, String output) {
    connection.requireReached(ended);
    if (!output.contains(MARKER) && ended.status() >= 0) {
      String said = (output + ended.errors()).strip().lines().findFirst().orElse("no answer");
      throw new UnavailableException(
          "it does not run commands ('%s'). Check the user's name, and use a direct SSH address"
              + " rather than a provider's proxy",
          Text.oneLine(said));
    }
    if (ended.status() != 0) {
      throw new UnavailableException("cannot " + action + ": " + ended.complaint());
    }
    return output.indexOf(MARKER) + MARKER.length();
  }
}
