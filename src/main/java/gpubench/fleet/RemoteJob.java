package gpubench.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gpubench.fleet.HostStatus.State;
import gpubench.fleet.Payload.Archive;
import gpubench.system.Shell;
import gpubench.system.error.StoppedException;
import gpubench.system.error.UnavailableException;
import gpubench.text.SavedText;
import gpubench.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One job on a host. Each method sends the script host.sh over the connection, runs one of its
 * verbs, and reads the answer. So a host needs nothing installed, and the job outlives the
 * connection. A {@link SlurmJob} leaves the starting and stopping to Slurm.
 */
sealed class RemoteJob permits SlurmJob {
  /**
   * The only command that a login shell ever sees. It runs the first line of its input as a script,
   * which gets the rest of the input. So a user's text never depends on how that shell quotes.
   */
  static final String BOOTSTRAP = "read -r s && eval \"$(printf %b \"$s\")\"";

  private static final String SCRIPT = SavedText.ofResource(RemoteJob.class, "host.sh");
  private static final String MARKER = "\ngpubench-reply\n";
  private static final Duration FOR_A_TRANSFER = Duration.ofHours(1);
  private static final int POLL_SECONDS = 3;
  private static final Map<String, String> PACKAGE_BY_TOOL =
      Map.of("sha256sum", "coreutils", "timeout", "coreutils", "setsid", "util-linux");

  // Room for the run folders and the compilers' temporary files.
  private static final long WORKING_KIB = 64 << 10;

  /** What host.sh printed. Each line is a word and a value, as in "state running". */
  record Answer(List<String> lines) {
    List<String> all(String word) {
      Stream<String> found = lines.stream().filter(line -> line.startsWith(word + " "));
      return found.map(line -> line.substring(word.length() + 1)).toList();
    }

    String one(String word) {
      return all(word).stream().findFirst().orElse("");
    }

    DoubleStream numbers(String word) {
      return all(word).stream()
          .filter(value -> value.matches("\\d{1,18}(\\.\\d+)?(E-?\\d)?"))
          .mapToDouble(Double::parseDouble);
    }

    News means(State state, String reason) {
      return new News(state, reason, this);
    }
  }

  /**
   * What a poll found. The reason is shown beside the state, and may be empty.
   *
   * @param state WAITING if there is no trace of the job, PENDING or RUNNING while it goes on, and
   *     FETCHING once it has ended, unless more is known about its end
   */
  record News(State state, String reason, Answer answer) {}

  /** A host or Slurm's controller did not answer. The call may be repeated, up to {@code tries}. */
  static final class Unreachable extends StoppedException {
    static final int UNTIL_THE_WAIT_ENDS = Integer.MAX_VALUE;

    final int tries;

    Unreachable(String reason, int tries) {
      super(reason);
      this.tries = tries;
    }
  }

  private final @Nullable SshConnection ssh;
  private final String parent;
  private final String job;

  /**
   * Without {@code ssh}, host.sh runs on this machine.
   *
   * @param parent the host's folder in which host.sh keeps its own, or "" for the home folder
   * @param job the job's unique name
   */
  RemoteJob(@Nullable SshConnection ssh, String parent, String job) {
    this.ssh = ssh;
    this.parent = parent;
    this.job = job;
  }

  /** Returns the archives that the host lacks. Refuses a host that cannot take the run. */
  List<Archive> probe(Payload payload, BooleanSupplier abandoned) {
    List<String> checksums = payload.archives().stream().map(Archive::sha256).toList();
    Answer answer = answer("look at the host", command("probe", checksums).unless(abandoned));
    if (!answer.one("system").equals(payload.system())) {
      throw new UnavailableException(
          "it is %s, and the bundle is for %s. Give --bundle one for that system",
          answer.one("system"), payload.system());
    }
    List<String> tools = answer.all("lacks");
    if (!tools.isEmpty()) {
      List<String> packages =
          tools.stream().map(tool -> PACKAGE_BY_TOOL.getOrDefault(tool, tool)).distinct().toList();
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
          free >> 10, Math.ceilDiv(needed, 1024), ssh == null ? "--out" : "--remote-dir");
    }
    return lacking;
  }

  void send(Archive archive, Path folder, BooleanSupplier abandoned) {
    LocalProgram receive =
        command("receive", List.of(archive.sha256())).reading(archive.in(folder), 0);
    answer("send a file", receive.within(FOR_A_TRANSFER).unless(abandoned));
  }

  /** Takes the arguments of host.sh's verb "work". Does nothing if the job has been started. */
  void start(List<String> work) {
    List<String> arguments = Stream.concat(Stream.of(SCRIPT), work.stream()).toList();
    answer("start the run", command("start", arguments));
  }

  /** With {@code wait}, first waits a few seconds for the job to end. */
  News poll(boolean wait) {
    String seconds = String.valueOf(wait ? POLL_SECONDS : 0);
    Answer answer = answer("ask after the run", command("poll", List.of(seconds)));
    return switch (answer.one("state")) {
      case "running" -> answer.means(State.RUNNING, "");
      case "ended" -> answer.means(State.FETCHING, "");
      default -> answer.means(State.WAITING, "");
    };
  }

  void stop() {
    answer("stop the run", command("stop", List.of()));
  }

  /** Unpacks the job's log and its folder "out". */
  void fetch(Path into) throws IOException {
    try (LocalProgram.Ended ended = command("fetch", List.of()).within(FOR_A_TRANSFER).run();
        InputStream output = Files.newInputStream(ended.output())) {
      String head = new String(output.readNBytes(1 << 20), ISO_8859_1);
      int start = requireDone("fetch the results", ended, head);
      LocalProgram.of("tar", "-xf", "-", "--no-same-owner", "--no-same-permissions", "--no-unquote")
          .with("-C", into.toAbsolutePath())
          .reading(ended.output(), start)
          .runOrFail("cannot unpack the results", "");
    }
  }

  void clean() {
    answer("remove the job's folder", command("clean", List.of()));
  }

  /** Returns host.sh, preceded by a line that sets its arguments. */
  String script(String verb, List<String> arguments) {
    String words = Shell.words(List.of(verb, parent, job)) + " " + Shell.words(arguments);
    return "set -- " + words + "\n" + SCRIPT;
  }

  /** Encodes a script as the one line that {@link #BOOTSTRAP} reads. */
  static String firstLine(String script) {
    return script.replace("\\", "\\\\").replace("\n", "\\n") + "\n";
  }

  private LocalProgram command(String verb, List<String> arguments) {
    return new LocalProgram(ssh == null ? List.of("sh", "-c", BOOTSTRAP) : ssh.command())
        .reading(firstLine(script(verb, arguments)));
  }

  private Answer answer(String action, LocalProgram tool) {
    try (LocalProgram.Ended ended = tool.run()) {
      String text = ended.text();
      String reply = text.substring(requireDone(action, ended, text));
      return new Answer(reply.lines().map(Text::oneLine).toList());
    }
  }

  /** Throws unless the verb succeeded. Returns where its answer starts in the output. */
  private int requireDone(String action, LocalProgram.Ended ended, String output) {
    if (ssh != null) {
      SshConnection.requireReached(ended);
    }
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
