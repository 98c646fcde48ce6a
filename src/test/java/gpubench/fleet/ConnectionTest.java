package gpubench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.system.Shell;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConnectionTest {
  @Test
  void anyWordsReachTheScriptAsTheyAreAndTheRestOfTheInputFollows() {
    Random random = new Random(9);
    List<String> pieces =
        List.of(
            "'", "\"", "\\", "\\n", "\\c", "\\0", "\n", " ", "\t", "$(id)", "`", "%s", "*", "é",
            "!", "-n", ";", "\r");
    List<String> words =
        Stream.generate(
                () ->
                    random
                        .ints(random.nextInt(6), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(Collectors.joining()))
            .limit(300)
            .toList();
    assertThat(
            new LocalProgram(List.of("sh", "-c", RemoteJob.BOOTSTRAP))
                .reading(
                    RemoteJob.firstLine("printf '%s/' " + Shell.words(words) + "\ncat") + "rest")
                .runOrFail("sh failed", ""))
        .isEqualTo(String.join("/", words) + "/rest");
  }
}
