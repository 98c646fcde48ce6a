package gpubench.results;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryMapTest {
  private static MemoryMap.Point point(int readBytes, double millions) {
    return new MemoryMap.Point(
        1024, readBytes, Outcome.of(new MemoryMap.Figures(1e6 * millions, 150, "", null)));
  }

  @Test
  void oneLowPointDoesNotHideTheWiderReadsThatKeepTheRate() {
    MemoryMap map =
        new MemoryMap(List.of(point(4, 600), point(16, 450), point(64, 590), point(128, 300)));
    assertThat(map.answer().sentence()).contains("Reads of 64 bytes are the widest that keep 80%");
  }
}
