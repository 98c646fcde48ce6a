package gpubench.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import gpubench.system.Folders;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs a program as a user would, in a folder of the test's own. A factory method chooses the
 * program and its device, further calls adjust its environment, and {@link #run} waits for it:
 *
 * {@snippet :
 * String out = Cli.onPocl(folder).with("LABEL", "pod").run("gate --pack tiny-mh").expect(0).out();
 * }
 *
 * <p>Every command must end within its time limit and print no stack trace.
 */
public final class Cli {
  public static final String JAVA = Path.of(System.getProperty("java.home"), "bin/java").toString();
  public static final String JAR = Path.of("target/gpubench.jar").toAbsolutePath().toString();

  /** Variables that gpubench reads, which must not leak in from the developer's shell. */
  private static final Set<String> SETTINGS =
      Set.of(
          "PACK",
          "PACK2",
          "MINUTES",
          "ITER",
          "LABEL",
          "CUDA_ARCH",
          "GPUBENCH_NVRTC",
          "UPLOAD",
          "UPLOAD_URL",
          "UPLOAD_TOKEN",
          "JAVA_TOOL_OPTIONS");

  /** Short launches, and one cached PoCL binary for all group sizes, shorten most tests. */
  static final Map<String, String> HASTE =
      Map.of(
          "GPUBENCH_LAUNCH_MS",
          "5",
          "GPUBENCH_KERNEL_CACHE",
          "1",
          "POCL_WORK_GROUP_SPECIALIZATION",
          "0");

  static final String LONG_LAUNCH_MS = "40";

  // Several tests share the cores, so this is many times what any command needs alone.
  private static final Duration TIME_LIMIT = Duration.ofMinutes(10);

  private final Path folder;
  private final List<String> command;
  private final Map<String, String> environment = new HashMap<>(HASTE);
  private List<String> deviceOptions = List.of();
  private boolean optimizing;
  private Optional<String> input = Optional.of("");

  public Cli(Path folder, String... command) {
    this.folder = folder;
    this.command = new ArrayList<>(List.of(command));
  }

  public static Cli gpubench(Path folder) {
    return new Cli(folder, JAVA, "-jar", JAR);
  }

  /**
   * Offers only the OpenCL drivers that this .icd file or folder names, even beside a real card.
   */
  public static Cli onOpenCl(Path folder, Path vendors) {
    return gpubench(folder).with("OCL_ICD_VENDORS", vendors.toString()).onDevice("0");
  }

  public static Cli onPocl(Path folder) {
    return onOpenCl(folder, Needs.pocl());
  }

  public static Cli onCudaSim(Path folder, String... simulatorOptions) {
    Cli cli =
        new Cli(folder, Needs.cudaSim().toString())
            .with("CUDA_SIM_NVRTC", Needs.nvrtc(12).getParent().toString());
    cli.command.addAll(List.of(simulatorOptions));
    cli.command.addAll(List.of("--", JAVA, "-jar", JAR));
    return cli;
  }

  /** Runs a test's own main class in the jar's place. */
  public Cli running(Class<?> main) {
    command.subList(command.indexOf("-jar"), command.size()).clear();
    command.addAll(
        List.of(
            "-cp",
            JAR + ":" + System.getProperty("java.class.path"),
            "--enable-native-access=ALL-UNNAMED",
            main.getName()));
    deviceOptions = List.of();
    return withSlowReference();
  }

  /**
   * Turns on Java's optimizing compiler, which costs most commands more than it saves. It does pay
   * where a CPU reference builds a large table, as Ethash's does.
   */
  public Cli withSlowReference() {
    optimizing = true;
    return this;
  }

  /**
   * Uses launches that outlast the stalls of a busy host. A test needs them if it depends on a
   * trusted rate, since idle gaps between short launches can get the rate marked as doubtful.
   */
  public Cli withLongLaunches() {
    return with("GPUBENCH_LAUNCH_MS", LONG_LAUNCH_MS);
  }

  /** Runs another way of starting gpubench in the place of Java and the jar. */
  public Cli startedBy(String... starter) {
    command.subList(command.indexOf(JAVA), command.size()).clear();
    command.addAll(List.of(starter));
    return this;
  }

  /** Puts a program, such as env, in front of the whole command. */
  public Cli under(String... wrapper) {
    command.addAll(0, List.of(wrapper));
    return this;
  }

  public Cli onDevice(String number) {
    deviceOptions = List.of("--lane", "opencl", "--device", number);
    return this;
  }

  public Cli with(String variable, String value) {
    environment.put(variable, value);
    return this;
  }

  /** Uses launches of the usual length, which costs nothing where a pack's max_batch is small. */
  public Cli withUsualLaunches() {
    environment.remove("GPUBENCH_LAUNCH_MS");
    return this;
  }

  /** Uses launches of the usual length and no cached kernels, as a user's run does. */
  public Cli unhurried() {
    environment.keySet().removeAll(HASTE.keySet());
    return this;
  }

  public Cli withInput(String text) {
    input = Optional.of(text);
    return this;
  }

  /** Leaves standard input open, for {@link Running#say}. */
  public Cli listening() {
    input = Optional.empty();
    return this;
  }

  /** Runs to the end. The line is split at its spaces, and each of {@code more} is one argument. */
  public Result run(String line, Object... more) throws IOException, InterruptedException {
    return start(line, more).await();
  }

  /** Like {@link #run}, but returns as soon as the program has started. */
  public Running start(String line, Object... more) throws IOException {
    List<String> arguments = commandWithQuickStart();
    arguments.addAll(words(line));
    for (Object argument : more) {
      arguments.add(String.valueOf(argument));
    }
    arguments.addAll(deviceOptions);
    ProcessBuilder builder = new ProcessBuilder(arguments);
    builder.environment().keySet().removeAll(SETTINGS);
    builder.environment().put("LC_ALL", "C.UTF-8");
    Path streams =
        Files.createTempDirectory(Files.createDirectories(Path.of("target/test-output")), "")
            .toAbsolutePath();
    // Tests run side by side on one device, so each command gets a lock folder of its own.
    builder.environment().put("GPUBENCH_LOCK_DIR", streams.toString());
    builder.environment().put("GPUBENCH_TUNING_DIR", streams.toString());
    builder.environment().putAll(environment);
    builder.directory(folder.toFile());
    if (input.isPresent()) {
      builder.redirectInput(Files.writeString(streams.resolve("in"), input.get()).toFile());
    }
    return new Running(
        builder
            .redirectOutput(streams.resolve("out").toFile())
            .redirectError(streams.resolve("err").toFile())
            .start(),
        streams);
  }

  static List<String> words(String line) {
    return Stream.of(line.split(" ", -1)).filter(word -> !word.isEmpty()).toList();
  }

  /** Adds the quick-start options where a command starts Java on the jar with no options. */
  private List<String> commandWithQuickStart() {
    List<String> quick = new ArrayList<>(command);
    int java = command.indexOf(JAVA);
    if (java >= 0 && java + 2 < command.size() && command.get(java + 2).startsWith(JAR)) {
      quick.add(java + 1, optimizing ? QuickStart.OPTIMIZING_OPTIONS : QuickStart.OPTIONS);
    }
    return quick;
  }

  /** A program that has been started. Its input and output are files in {@code streams}. */
  public record Running(Process process, Path streams) {
    public Result await() throws IOException, InterruptedException {
      boolean ended = process.waitFor(TIME_LIMIT);
      process.destroyForcibly();
      Result result =
          new Result(
              process.waitFor(),
              Files.readString(streams.resolve("out")),
              Files.readString(streams.resolve("err")));
      Folders.discard(streams);
      assertThat(ended).as("ends in time: %s", result).isTrue();
      assertThat(result.err())
          .as("no stack trace")
          .doesNotContain("\tat ", "Exception in", "internal error");
      return result;
    }

    /** Sends lines to the standard input of a program that is {@link Cli#listening}. */
    public void say(String... lines) throws IOException {
      process.outputWriter(UTF_8).append(String.join("\n", lines) + "\n").flush();
    }

    /** Waits for a whole line of standard output with that start, and returns the line. */
    public String awaitLine(String start) throws IOException, InterruptedException {
      Pattern wanted = Pattern.compile("(?m)^" + Pattern.quote(start) + ".*(?=\n)");
      Instant deadline = Instant.now().plus(TIME_LIMIT);
      while (true) {
        boolean over =
            process.waitFor(20, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline);
        String out = Files.readString(streams.resolve("out"));
        Matcher line = wanted.matcher(out);
        if (line.find()) {
          return line.group();
        }
        assertThat(over)
            .as(
                "no line '%s' in %s%s",
                start,
                out.substring(Math.max(0, out.length() - 2000)),
                Files.readString(streams.resolve("err")))
            .isFalse();
      }
    }

    /** Waits until a file of the run folder in {@code out} holds the text. */
    public void awaitSaved(Path out, String file, String text)
        throws IOException, InterruptedException {
      while (Folders.list(out, "{results,study,memory}-*").stream()
          .noneMatch(run -> Folders.systemValue(run.resolve(file)).contains(text))) {
        assertThat(process.waitFor(100, TimeUnit.MILLISECONDS))
            .as("ended before %s: %s", text, Files.readString(streams.resolve("err")))
            .isFalse();
      }
    }
  }

  /** The exit status and output of a program that has ended. */
  public record Result(int status, String out, String err) {
    public Result expect(int expected) {
      assertThat(status).as("exit status of %s", this).isEqualTo(expected);
      return this;
    }

    public JsonNode json() throws JsonProcessingException {
      return Json.parse(out);
    }

    /** Expects status 2, no standard output and one line of standard error, which it returns. */
    public String refusal() {
      expect(2);
      assertThat(out).isEmpty();
      assertThat(err).hasLineCount(1).startsWith("gpubench: ");
      return err;
    }
  }
}
