package gpubench.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostsFileTest {
  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ssh root@a -p 22 Bob's and Ann's | Bob's and Ann's
          ssh root@a 'Bob's pod' | Bob's pod
          ssh -l'root' a the twins' and the '90s rig | the twins' and the '90s rig
          root@a:l'été d'Anne | l'été d'Anne
          """)
  void aLabelKeepsItsApostrophes(String line, String label) throws IOException {
    assertThat(HostsFile.read(Files.writeString(folder.resolve("hosts"), line), "", warnings::add))
        .map(FleetPlan.Machine::label)
        .containsExactly(label);
  }

  @Test
  void aLabelThatLooksLikeAPortIsQuestioned() throws IOException {
    HostsFile.read(
        Files.writeString(folder.resolve("hosts"), "root@a:40022\nssh://root@b:40022\nroot@c 4090"),
        "",
        warnings::add);

    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("line 1: '40022' is taken as a label", "ssh://root@a:40022");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              root@pod.example                                   | -l root -- pod.example         | pod.example
              root@pod.example:RTX 4090: spot                    | -l root -- pod.example         | RTX 4090: spot
              ssh://root@203.0.113.7:2222 a#1 # rented           | -l root -p 2222 -- 203.0.113.7 | a#1
              ssh://[2001:db8::1]:2222/                          | -p 2222 -- 2001:db8::1         | 2001:db8::1-2222
              me@corp@[::1]:x                                    | -l me@corp -- ::1              | x
              ssh pod -p 2 Bob's - spot | -p 2 -- pod | Bob's - spot
          my_alias                                           | -- my_alias                    | my_alias
              ssh root@pod -p 40022 -i 'KEY'                     | -l root -p 40022 -i KEY -- pod | pod-40022
              $ ssh -tt -p22 -lme pod -L 8080:localhost:8080 big | -l me -p 22 -- pod             | big
              root@pod -p 99 -o StrictHostKeyChecking=no         | -l root -p 99 -- pod           | pod-99
              pod:-oProxyCommand=x                               | -- pod                         | -oProxyCommand=x
          """)
  void everyFormOfALineIsRead(String line, String arguments, String label) throws IOException {
    String key = Files.createFile(folder.resolve("my $key")).toString();
    assertThat(read((line.replace("KEY", key) + "\n").getBytes(UTF_8)))
        .singleElement()
        .satisfies(
            target -> {
              assertThat(String.join(" ", target.address().arguments()))
                  .isEqualTo(arguments.replace("KEY", key));
              assertThat(target.label()).isEqualTo(label);
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-oProxyCommand=x",
        "me@-oProxyCommand=x",
        "-oX=y@pod",
        "ssh pod -o ProxyCommand=x",
        "ssh -oLocalCommand=x pod",
        "ssh -F file pod",
        "ssh -J hop pod",
        "ssh://-oX",
        "a`x`b",
        "$(x)@pod",
        "ssh://pod:99999",
        "ssh pod -p",
        "ssh pod -i absent",
        "ssh 'pod",
        "ssh -p 22",
        "me@pod:H100 -p 2222",
        "ssh me@pod \u2013p 2222",
        "https://pod",
        "me@2001:db8::1",
        "first"
      })
  void aBadLineIsNamedAndCanSetNoOption(String line) {
    assertThatThrownBy(() -> read(("first\n\n" + line).getBytes(UTF_8)))
        .isInstanceOf(BenchException.class)
        .hasMessageContaining("hosts, line 3: ");
  }

  @Test
  void noLineBecomesAnOptionOfSsh() {
    Random random = new Random(3);
    List<String> pieces =
        List.of(
            "ssh ",
            "ssh://",
            "-o",
            "-l",
            "-p",
            " ",
            "@",
            ":",
            "pod",
            "22",
            "'",
            "\"",
            "[",
            "]",
            "ProxyCommand=x",
            "%",
            ";",
            "\\",
            "-",
            "$1");
    int accepted = 0;
    for (int i = 0; i < 5000; i++) {
      String line =
          random
              .ints(1 + random.nextInt(6), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining())
              .strip();
      try {
        assertThat(String.join(" ", HostsFile.parse(line).address().arguments()))
            .matches("(-l \\w[\\w@-]* )?(-p \\d+ )?-- [\\w:][\\w:-]*");
        accepted++;
      } catch (BenchException refused) {
        assertThat(refused).isInstanceOf(BadInputException.class);
      }
    }
    assertThat(accepted).isGreaterThan(100);
  }

  @Test
  void theFileReadsAlikeHoweverItWasSaved() throws IOException {
    String clean = "# pods\nme@a:é\n\nssh b -p 2\n";
    for (byte[] saved :
        List.of(
            ("\uFEFF" + clean.replace("\n", " \t\r\n")).getBytes(UTF_8),
            clean.getBytes(UTF_16),
            ("# caf\u00e9\n" + clean.replace("\u00e9", "\u00c3\u00a9")).getBytes(ISO_8859_1),
            clean.replace('\n', '\r').replace(' ', '\u00a0').strip().getBytes(UTF_8))) {
      assertThat(read(saved)).hasSize(2).isEqualTo(read(clean.getBytes(UTF_8)));
    }
  }

  @Test
  void aLabelInAnOlderEncodingCanStillBePassedToTheRun() throws IOException {
    assertThat(read("root@pod:caf\u00e9\n".getBytes(ISO_8859_1)))
        .extracting(FleetPlan.Machine::label)
        .containsExactly("caf_");
  }

  private List<FleetPlan.Machine> read(byte[] content) throws IOException {
    return HostsFile.read(Files.write(folder.resolve("hosts"), content), "", warnings::add);
  }
}
