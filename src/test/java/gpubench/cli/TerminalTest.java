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
            interactive);
    terminal.working(new Progress.Activity("raw", 212.34, 125.0));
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
}
