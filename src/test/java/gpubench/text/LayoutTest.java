package gpubench.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LayoutTest {
  @Test
  void wrappingKeepsEveryWordAndFitsEveryLine() {
    Random random = new Random(80);
    for (int trial = 0; trial < 200; trial++) {
      String text =
          " ".repeat(random.nextInt(4))
              + Stream.generate(
                      () ->
                          "x".repeat(1 + random.nextInt(30)) + (random.nextInt(9) == 0 ? "'s" : ""))
                  .limit(1 + random.nextInt(40))
                  .collect(Collectors.joining(" "));

      String wrapped = Layout.wrapped(text);

      assertThat(wrapped.lines()).allMatch(line -> line.length() <= Layout.WIDTH);
      assertThat(wrapped.replaceAll("\n +", " ")).isEqualTo(text);
    }
  }

  @Test
  void pathsAndCommandsStayWhole(@TempDir Path parent) throws IOException {
    Path folder = Files.createDirectory(parent.resolve("my runs ".repeat(12) + "of today"));
    String resume = "gpubench study --resume /" + "a".repeat(90);

    assertThat(Layout.wrapped("  Plots: " + folder)).hasLineCount(1);
    assertThat(Layout.wrapped("To go on, use:\n" + resume)).endsWith("\n" + resume);
    assertThat(Layout.wrapped("word ".repeat(14) + "'gpubench pack new'."))
        .endsWith("\n  'gpubench pack new'.");
  }

  @Test
  void aNameThatLeavesNoRoomForTheFiguresGetsItsOwnLine() {
    List<String> headings = List.of("point", "rate");

    assertThat(Layout.table(List.of(headings, List.of("a", "1"))))
        .containsExactly("point  rate", "a         1");
    assertThat(Layout.table(List.of(headings, List.of("a".repeat(78), "1"), List.of("b", "22"))))
        .containsExactly("  rate", "a".repeat(78), "     1", "b", "    22");
  }
}
