package gpubench.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

class UsageErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          stduy a | there is no command 'stduy'. Did you mean study?
          pack nwe | there is no command 'nwe'. Did you mean new?
          quick | there is no command 'quick'. Did you mean --quick?
          run --minuts=3 | there is no option --minuts. Did you mean --minutes?
          run --dataset_mib 3 | there is no option --dataset_mib. Did you mean --dataset-mib?
          run -quick | there is no option -quick. Did you mean --quick?
          run --price 3 | there is no option --price. Did you mean --price-per-hour?
          run kawpow | 'kawpow' stands where an option should. See 'gpubench run --help'.
          run --minutes | --minutes needs a value: --minutes M.
          run --pack --quick | --pack needs a value: --pack P.
          run --quick=maybe | --quick takes no value.
          verify | verify needs RUN.
          """)
  void theParsersErrorsAreInPlainWords(String line, String message) {
    CommandLine parser = Main.commandLine(Terminal.standard(), Map.of());

    assertThat(
            UsageErrors.of(
                    (ParameterException)
                        catchThrowable(() -> parser.parseArgs(line.split(" ", -1))))
                .getMessage())
        .startsWith(message);
  }

  @Test
  void aParserForOneCommandHasThatCommandUnderItsOwnName() {
    Set<String> all = Main.commandLine(Terminal.standard(), Map.of()).getSubcommands().keySet();
    assertThat(all).hasSizeGreaterThan(15);
    for (String name : all) {
      Map<String, CommandLine> offered =
          Main.commandLine(Terminal.standard(), Map.of(), name).getSubcommands();
      assertThat(offered.get(name).getCommandName()).isEqualTo(name);
      assertThat(offered.keySet())
          .isEqualTo(name.equals("help") || name.equals("completion") ? all : Set.of(name));
    }
  }

  @Test
  void timesAndSizesTakeTheirUnits() {
    assertThat(
            TestPlans.of(
                    Map.of(), "--minutes", "90s", "--dataset-mib", "2GiB", "--sweep", "64,0.5 GiB")
                .storedOptions())
        .containsEntry("minutes", 1.5)
        .containsEntry("dataset_mib", 2048)
        .containsEntry("sweep", List.of(64, 512));
    assertThat(
            TestPlans.of(Map.of(), "--pack", "argon2", "--set", "memory_kib=1MiB").pack().sizeMib())
        .isOne();
    assertThat(EveryOptionTest.refusal("--dataset-mib 1500KiB")).contains("a whole number");
  }

  @Test
  void aCommaInsideANumberIsRefused() {
    assertThat(EveryOptionTest.refusal("--sweep 512,1,024")).contains("1024");
    assertThat(TestPlans.of(Map.of(), "--sweep", "8,192").storedOptions())
        .containsEntry("sweep", List.of(8, 192));
  }
}
