package gpubench.cli.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RawCommandLineTest {
  @Test
  void anyUtf8ArgumentsAreRecovered() {
    Random random = new Random(15);
    for (int i = 0; i < 300; i++) {
      List<String> arguments =
          Stream.generate(
                  () ->
                      random
                          .ints(random.nextInt(4), 1, 0x2000)
                          .mapToObj(Character::toString)
                          .collect(Collectors.joining()))
              .limit(random.nextInt(5))
              .toList();
      String line =
          "java\0-Xmx2g\0-jar\0x.jar\0"
              + arguments.stream().map(argument -> argument + "\0").collect(Collectors.joining());
      RawCommandLine raw = new RawCommandLine(line.getBytes(UTF_8));
      assertThat(raw.lastAsUtf8(arguments.size())).contains(arguments);
      assertThat(raw.javaOptions(arguments.size())).containsExactly("-Xmx2g");
    }
  }

  @Test
  void theSizesThatLetJavaFitALimitArePassedOn() {
    String line = "java -XX:+UseSerialGC -XX:CompressedClassSpaceSize=64m -XX:+Old -jar x.jar ";
    assertThat(new RawCommandLine(line.replace(' ', '\0').getBytes(UTF_8)).javaOptions(0))
        .containsExactly("-XX:+UseSerialGC", "-XX:CompressedClassSpaceSize=64m");
  }

  @Test
  void anotherEncodingIsLeftToTheLocale() {
    assertThat(new RawCommandLine("java\0Größe\0".getBytes(ISO_8859_1)).lastAsUtf8(1)).isEmpty();
  }
}
