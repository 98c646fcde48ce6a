package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import gpubench.results.stored.Runs;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** No option is dropped silently: each command honours it, names it as unused, or refuses it. */
class EveryOptionTest {
  /**
   * Each shared option: its flag, a good value, a bad value, and the commands that honour it
   * besides run. The other commands of {@link #WITH_SHARED_OPTIONS} must name it as unused.
   */
  private static final String SHARED =
      """
      --pack             | tiny-mh           | nope   | gate hash recompile serve
      --set              | program_seed=a    | a      | study gate hash recompile serve check
      --dataset-mib      | 8                 | 0      | study gate hash serve
      --lane             | opencl            | metal  | study memory gate hash recompile serve check
      --device           | 1                 | -1     | study memory gate hash recompile serve
      --binding          | jni               | jna    | study memory gate hash recompile devices serve check
      --cuda-arch        | sm_86             | 86     | study memory gate hash recompile devices serve check
      --shape            | local             |        | study gate hash recompile serve
      --json             |                   | maybe  | study memory gate recompile devices
      --label            | pod               |        | study serve
      --out              | there             |        | study memory gate
      --quick            |                   | maybe  | study memory recompile serve
      --tune             | group_size=64     | off    | study gate hash recompile serve
      --tune-inline      | group_size=64     | a=1,a=2 | study
      --tune-seconds     | 2                 | 0      | study serve
      --no-ceiling       |                   | maybe  | study
      --batches          | 2                 | 0      | study
      --minutes          | 2                 | banana | study
      --precision        | 1                 | 0      | study
      --price-per-hour   | 2                 | $2     | study
      --costs            |                   | maybe  | study
      --sweep            | 8                 | 1,024  | study memory
      --stored           | 50                | 101    | study
      --programs         | 2                 | 0      | study gate
      --memory           | 8                 | 0      | study
      --pack2            | tiny-mh           | nope   | study
      --iter             | 2                 | 0      | study recompile
      --no-compile-times |                   | maybe  | study
      --upload-url       | http://127.0.0.1/ | ftp:x  | study memory
      """;

  private static final String HASH = "hash --nonce 0 --header " + "00".repeat(32);

  private static final List<String> WITH_SHARED_OPTIONS =
      List.of("run", "study", "memory", "gate", "hash", "recompile", "devices", "serve", "check");

  private record Shared(String flag, String good, String bad, List<String> honouredBy) {
    String withGoodValue() {
      return good.isEmpty() ? flag : flag + "=" + good;
    }
  }

  private static List<Shared> sharedOptions() {
    return SHARED
        .lines()
        .map(line -> line.split(" *\\| *", -1))
        .map(row -> new Shared(row[0], row[1], row[2], List.of(("run " + row[3]).split(" ", -1))))
        .toList();
  }

  static Stream<CommandLine> commands() {
    return Main.commandLine(Terminal.standard(), Map.of()).getSubcommands().values().stream()
        .flatMap(
            command ->
                command.getSubcommands().isEmpty()
                    ? Stream.of(command)
                    : command.getSubcommands().values().stream());
  }

  static Stream<String> commandNames() {
    return commands().map(CommandLine::getCommandName);
  }

  /** Returns the shortest line that the command accepts. */
  private static String lineOf(String command) {
    return switch (command) {
      case "hash" -> HASH;
      case "study", "report", "verify", "upload" -> command + " tiny-mh";
      case "compare" -> "compare a b";
      case "fleet" -> "fleet --slurm";
      case "list" -> "pack list";
      case "new", "check", "vectors" -> "pack " + command + " tiny-mh";
      default -> command;
    };
  }

  /** Does all that a command does with its options before it starts work, and returns it. */
  static Object read(String line, Map<String, String> environment) {
    CommandLine parser = Main.commandLine(Terminal.standard(), environment);
    Object command =
        parser.parseArgs(line.split(" +", -1)).asCommandLineList().getLast().getCommand();
    if (command instanceof SharedOptionsCommand withShared) {
      withShared.readOptions();
    } else if (command instanceof FleetCommand fleet) {
      fleet.readOptions();
    }
    return command;
  }

  private static List<String> unused(String line, Map<String, String> environment) {
    Object command = read(line, environment);
    return command instanceof FleetCommand fleet
        ? fleet.unusedOptions(fleet.readOptions())
        : ((SharedOptionsCommand) command).unused();
  }

  /** Runs a line that must be refused, and returns the message. */
  static String refusal(String line) {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream both = new PrintStream(printed, true, UTF_8);
    int status =
        Main.execute(new Terminal(both, both, false, false), Map.of(), line.split(" +", -1));
    assertThat(status).as(line).isEqualTo(2);
    assertThat(printed.toString(UTF_8)).as(line).hasLineCount(1).startsWith("gpubench: ");
    return printed.toString(UTF_8).substring("gpubench: ".length());
  }

  /** Returns the message with which the options of a line are refused. It never starts work. */
  private static String refusalOfOptions(String line) {
    Throwable thrown = catchThrowable(() -> read(line, Map.of()));
    assertThat(thrown).as(line).isNotNull();
    assertThat(Main.explain(thrown).exitStatus()).as(line).isEqualTo(2);
    return Main.explain(thrown).getMessage();
  }

  @Test
  void theTableHasEveryOptionOfARunAndEachChangesWhatTheRunDoes() {
    CommandLine run = new RunCommand().parser(Terminal.standard(), Map.of());
    assertThat(run.getCommandSpec().options())
        .map(OptionSpec::longestName)
        .isEqualTo(sharedOptions().stream().map(Shared::flag).toList());
    assertThat(effectOf("run")).isEqualTo(effectOf("run"));
    for (Shared option : sharedOptions()) {
      assertThat(effectOf("run " + option.withGoodValue()))
          .as(option.flag)
          .isNotEqualTo(effectOf("run"));
    }
  }

  private static List<Object> effectOf(String line) {
    RunCommand run = (RunCommand) read(line, Map.of());
    return List.of(
        run.options,
        run.shared.pack,
        run.shared.assignments(),
        run.shared.json,
        run.destination.isPresent());
  }

  @ParameterizedTest
  @MethodSource("commandNames")
  void eachSharedOptionIsHonouredOrCheckedAndNamedOrRefused(String command) {
    CommandLine parser =
        commands().filter(each -> each.getCommandName().equals(command)).findFirst().orElseThrow();
    for (Shared option : sharedOptions()) {
      String line = lineOf(command) + " " + option.withGoodValue();
      if (!WITH_SHARED_OPTIONS.contains(command)) {
        if (parser.getCommandSpec().findOption(option.flag) == null) {
          assertThat(refusalOfOptions(line)).startsWith("there is no option " + option.flag);
        }
      } else if (command.equals("study") && option.flag.equals("--pack")) {
        assertThat(refusalOfOptions(line)).contains("gpubench study tiny-mh");
      } else {
        // A gate writes to --out only if it has several programs.
        String more = command.equals("gate") && option.flag.equals("--out") ? " --programs 2" : "";
        assertThat(unused(line + more, Map.of()))
            .as(line)
            .isEqualTo(option.honouredBy.contains(command) ? List.of() : List.of(option.flag));
        if (!option.bad.isEmpty()) {
          String bad = lineOf(command) + " " + option.flag + "=" + option.bad;
          // A command that uses the pack loads it as its first piece of work.
          assertThat(option.flag.equals("--pack") ? refusal(bad) : refusalOfOptions(bad))
              .startsWith(option.flag);
        }
      }
    }
  }

  @Test
  void everyOptionOfEveryCommandIsRefusedIfGivenTwiceUnlessItIsMeantToBeRepeated() {
    Map<String, String> values = new HashMap<>(Map.of("--on", "inline"));
    sharedOptions().forEach(option -> values.put(option.flag, option.good));
    Set<String> repeatable = new HashSet<>();
    for (CommandLine command : commands().toList()) {
      for (OptionSpec option : command.getCommandSpec().options()) {
        String flag = option.longestName();
        String once =
            option.arity().max() == 0 ? flag : flag + "=" + values.getOrDefault(flag, "1");
        if (option.isMultiValue()) {
          repeatable.add(flag);
        } else {
          assertThatThrownBy(() -> command.parseArgs(once, once))
              .satisfies(
                  e ->
                      assertThat(Main.explain(e))
                          .hasMessageStartingWith(flag + " is given twice."));
        }
      }
    }
    assertThat(repeatable)
        .containsExactlyInAnyOrder(
            "--set", "--vary", "--nvrtc", "--compiler", "--price", "--sbatch", "--require");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gate --sweep 8 --pack2 none --quick --stored 50 --set a=1 --set b=2 | --quick --sweep --stored --pack2
          gate --tune auto --out there                            | --out --tune
          run --tune none --tune-seconds 5                        | --tune-seconds
          run --tune none --tune-inline auto --tune-seconds 5     |
          run --no-compile-times --iter 2                         | --iter
          recompile --no-compile-times --iter 2 --quick           | --quick --no-compile-times
          recompile hourly --pack hourly --tune auto              | --pack --tune
          recompile --compiler opencl --nvrtc a --cuda-arch sm_86 | --nvrtc --cuda-arch
          serve --tune none --quick --tune-seconds 5              | --quick --tune-seconds
          devices --device all                                    | --device
          HASH --on reference --device all --tune none --set a=1  | --device --tune
          HASH --on inline --tune none --tune-inline shape=a --shape b | --shape --tune
          HASH --on partial --stored 50 --tune-inline a=1         |
          fleet --slurm --threshold 5 --guard-compile -- --json   | --threshold --guard-compile --json
          fleet --slurm --baseline a --threshold 5 -- --out b     |
          """)
  void anOptionThatAnotherMakesPointlessIsNamed(String line, @Nullable String names) {
    assertThat(String.join(" ", unused(line.replace("HASH", HASH), Map.of())))
        .isEqualTo(Objects.toString(names, ""));
  }

  @Test
  void anUnusedVariableIsNamedWithoutItsValueAndIsNotRead() {
    assertThat(unused("gate", Map.of("PACK", "a", "PACK2", "b", "MINUTES", "", "ITER", "x")))
        .containsExactly("the variable PACK2", "the variable ITER");
    assertThat(unused("study hourly", Map.of("PACK", "a"))).containsExactly("the variable PACK");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --quick --quick                                  | --quick is given twice
          --lane opencl gate --lane opencl                 | --lane stands before the command
          --serve --device all                             | and health take several
          memory --device all                              | and health take several
          recompile --device all                           | and health take several
          HASH --device all                                | and health take several
          HASH --on partial --stored 10,50                 | needs one share
          HASH --count 0                                   | --count is '0'
          devices --set a=1 --set a=1                      | --set a=1 gives that parameter a value already
          devices --set a-b=1,a_b=2                        | --set a-b=1 gives that parameter a value already
          gate --shape a --tune shape=b                    | --tune pins the shape b
          gate --pack tiny-mh --set dataset_mib=2 --dataset-mib 8 | gives pack tiny-mh another size
          serve --pack tiny-mh --dataset-mib 8             | a worker hashes at its pack's own size
          memory --sweep none                              | --sweep is 'none'
          recompile hourly --pack tiny-mh                  | --pack is 'tiny-mh'
          recompile --compiler nvcc,gcc                    | --compiler is 'gcc'
          recompile --timeout 25h                          | at most 24h
          pack vectors a --sweep auto                      | --sweep is 'auto'
          fleet --slurm --out a -- --out b                 | --out is given twice
          fleet --slurm -- --iter 1 --iter 2               | --iter is given twice. Keep only the one that you mean. See 'gpubench run --help'.
          fleet --slurm -- study --resume a                | cannot resume a host's study
          fleet --slurm --gpus 1 --sbatch=--gres=gpu:2 | sets the same
          fleet --hosts a --gpus 1                         | are for --slurm
          fleet --resume a --parallel 2                    | Leave out all others
          report a --out x.htm | ends in .html, .md or .csv
          """)
  void whatCannotBeHonouredIsRefusedBeforeAnyWork(String line, String message) {
    assertThat(refusal(line.replace("HASH", HASH))).contains(message);
  }

  @Test
  void aLabelTakesOnePrice(@TempDir Path folder) {
    Path run = Path.of("src/test/resources/stored/schema-1");
    String label = Runs.loadOne(run).result().label();
    assertThat(
            refusal(
                "report %s --out %s/a.md --price %s=1 --price %3$s=2"
                    .formatted(run, folder, label)))
        .contains("the only --price of that label");
  }
}
