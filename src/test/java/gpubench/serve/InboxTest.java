package gpubench.serve;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.serve.Inbox.Command;
import java.io.StringReader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InboxTest {
  @Test
  void anyLineIsOneShortErrorAndReadingGoesOn() {
    Random random = new Random(14);
    for (int i = 0; i < 200; i++) {
      String junk =
          random
              .ints(random.nextInt(i % 10 == 0 ? 10_000 : 40), 0, 0x2100)
              .filter(c -> c != '\n')
              .mapToObj(Character::toString)
              .collect(Collectors.joining());
      List<Command> commands = read("x" + junk + "\n\nuse a b\r\nquit\nnever");
      assertThat(commands).hasSize(2).endsWith(new Command.Use("a b"));
      assertThat(((Command.Bad) commands.getFirst()).error().getMessage())
          .doesNotContainPattern("\\R")
          .hasSizeLessThan(200);
    }
  }

  @Test
  void aByteOrderMarkTabsAndAMissingLastNewlineChangeNothing() {
    assertThat(read("\uFEFF job\t1  h t 0 9 \r\nprepare my pack"))
        .containsExactly(new Command.Job("1", "h", "t", "0", "9"), new Command.Prepare("my pack"));
  }

  @Test
  void anOverlongLineIsNotCutDownToAValidOne() {
    assertThat(read("job 1 h t 0 9" + " ".repeat(Command.MAX_LINE) + "x\n"))
        .singleElement()
        .isInstanceOf(Command.Bad.class);
  }

  private static List<Command> read(String input) {
    Inbox inbox = new Inbox(new StringReader(input));
    return Stream.generate(() -> inbox.take(Duration.ofMillis(5)))
        .flatMap(Optional::stream)
        .takeWhile(command -> !(command instanceof Command.Quit))
        .toList();
  }
}
