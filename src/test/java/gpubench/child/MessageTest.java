package gpubench.child;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.device.DriverStatus;
import gpubench.system.error.StoppedException;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class MessageTest {
  @Test
  void anyTextCrossesWholeAndAnyDamageIsOnlyLogged() {
    Random random = new Random(13);
    for (int i = 0; i < 300; i++) {
      String text =
          random
              .ints(20, 0, i % 2 == 0 ? 128 : 0xd000)
              .mapToObj(Character::toString)
              .collect(Collectors.joining());
      Message message =
          new Message.Threw(
              StoppedException.class, text, i % 3 == 0 ? DriverStatus.Cause.KERNEL : null);
      String line = message.toLine().lines().toList().getLast();
      assertThat(Message.fromLine(line)).isEqualTo(message);
      String cut = line.substring(0, random.nextInt(line.length()));
      assertThat(Message.fromLine(cut)).isEqualTo(new Message.LogLine(cut, true));
    }
  }
}
