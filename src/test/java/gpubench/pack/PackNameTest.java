package gpubench.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.system.error.BadInputException;
import gpubench.testing.TestPacks;
import gpubench.text.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackNameTest {
  private static Pack load(String name, String... set) {
    List<Setting> assignments = Stream.of(set).map(each -> new Setting("--set", each)).toList();
    return PackName.of(new Setting("--pack", name)).load(assignments);
  }

  @Test
  void theSuffixAndSetGiveOnePack() {
    assertThat(load("argon2:memory-kib=64, passes=1", "lanes=2"))
        .isEqualTo(load("argon2", "memory_kib=64,passes=1,lanes=2"))
        .extracting(Pack::changes)
        .isEqualTo("lanes=2, memory_kib=64, passes=1");
  }

  @Test
  void aValueMayHoldColonsAndCommas() {
    assertThat(load("tiny-mh:program_seed=a:b=c, d").changes()).isEqualTo("program_seed=a:b=c, d");
  }

  @Test
  void aFolderMayHaveAColonInItsName(@TempDir Path parent) throws IOException {
    Path folder = TestPacks.copy(Path.of("packs/tiny-mh"), parent.resolve("v2:dataset_mib=3"));

    assertThat(load(folder.toString()).changes()).isEmpty();
    assertThat(load(folder + ":dataset_mib=2").changes()).isEqualTo("dataset_mib=2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          argon2:memory=64 | variant, memory_kib, passes, lanes
          argon2:passes | NAME=VALUE, with a parameter of pack argon2
          argon2: | NAME=VALUE, with a parameter of pack argon2
          argon2:passes=x | passes is 'x', but must be a whole number
          argon2:passes=1,passes=2 | passes=1 gives that parameter a value already
          argon:passes=1 | there is no pack 'argon'. Give
          :passes=1 | there is no pack ':passes=1'
          """)
  void aMistypedNameIsRefusedWithWhatIsAllowed(String name, String message) {
    assertThatThrownBy(() -> load(name))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }
}
