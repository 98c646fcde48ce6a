package gpubench.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ServeTest {
  @Test
  void anyLineGetsOneErrorLineAndTheWorkerGoesOn() {
    Random random = new Random(14);
    for (int i = 0; i < 200; i++) {
      String junk =
          random
              .ints(random.nextInt(i % 10 == 0 ? 10_000 : 40), 0, 0x2100)
              .filter(c -> c != '\n')
              .mapToObj(Character::toString)
              .collect(Collectors.joining());
      List<String> replies = new ArrayList<>();
      Serve.answer(new StringReader("x" + junk + "\nnext\r\nquit\nnever"), replies::add);
      assertThat(replies)
          .hasSize(2)
          .allSatisfy(
              reply ->
                  assertThat(reply)
                      .startsWith("error ")
                      .doesNotContainPattern("\\R")
                      .hasSizeLessThan(200));
    }
  }
}
