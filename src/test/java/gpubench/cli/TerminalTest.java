package gpubench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import gpubench.system.Progress;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class TerminalTest {
  private static String shown(boolean interactive) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            new PrintStream(OutputStream.nullOutputStream(), true, UTF_8),
            new PrintStream(err, true, UTF_8),
            interactive,
            false);
    terminal.working(new Progress.Activity("raw", 212.34, 125.0, null));
    terminal.note("done");
    return err.toString(UTF_8);
  }

  @Test
  void aTerminalShowsRateAndTimeLeftAndErasesThem() {
    assertThat(shown(true))
        .contains("raw: 212.3 Mhash/s so far, 2 min 5 s left")
        .endsWith("\r\u001b[Kdone\n");
  }

  @Test
  void aLogGetsPlainLinesAndNoUncheckedRate() {
    assertThat(shown(false)).endsWith("done\n").doesNotContain("212", "\r", "\u001b");
  }

  @Test
  void aWholeCommandHasABarThatFitsAndComesBackUnderEachNote() {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    PrintStream stream = new PrintStream(err, true, UTF_8);
    Terminal terminal = new Terminal(stream, stream, true, true);

    terminal.working(new Progress.Activity("step ".repeat(30), null, 61.0, 0.25));
    terminal.note("word ".repeat(30).strip());

    assertThat(
            err.toString(UTF_8)
                .replaceAll("\\e\\[[?\\d]*[A-Za-z]", "")
                .lines()
                .filter(line -> !line.isEmpty()))
        .allMatch(line -> line.length() <= 80)
        .map(line -> line.substring(0, 35))
        .containsExactly(
            "[####------------] 1 min 1 s left, ",
            "word ".repeat(7),
            "  " + "word ".repeat(6) + "wor",
            "[####------------] 1 min 1 s left, ");
  }
}
