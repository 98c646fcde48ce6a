package gpubench.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.testing.TestPacks;
import gpubench.text.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A refusal names what the user gave, what it clashes with, and a value that works. */
class RefusedValuesTest {
  @TempDir Path folder;

  private static Pack revised(Pack pack, String option, String assignments) {
    return Revision.previewWithoutVectors(
        pack,
        Stream.of(assignments.split(" ", -1)).map(each -> new Setting(option, each)).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          argon2 | --set  | lanes=10000   | --set lanes is 10000 and the pack's memory_kib is 65536 | lanes to at most 8192       | lanes=8192
          argon2 | --vary | memory_kib=16 | --vary memory_kib is 16 and the pack's lanes is 4       | memory_kib to at least 32   | memory_kib=32
          scrypt | --set  | r=1 n=65536   | --set n is 65536 and --set r is 1                       | r to at least 2             | r=2 n=65536
          scrypt | --set  | r=32 p=65536  | --set p is 65536 and --set r is 32                      | p to at most 32768          | r=32 p=32768
          scrypt | --vary | n=1000        | --vary n is '1000'                                      | such as 512                 | n=512
          hourly | --set  | cache_mib=8   | --set cache_mib has no effect, since dataset_kind       | memory-hard                 | cache_mib=8 dataset_kind=memory-hard
          """)
  void ofABuiltInPack(
      String name, String option, String given, String start, String cure, String cured) {
    Pack pack = Packs.find(name, "test");

    assertThatThrownBy(() -> revised(pack, option, given))
        .hasMessageStartingWith(start)
        .hasMessageContaining(cure)
        .hasMessageNotContaining(option.equals("--set") ? "--vary" : "--set");
    assertThat(revised(pack, option, cured)).isNotSameAs(pack);
  }

  @Test
  void ofANewPackAndOfItsManifest() throws IOException {
    assertThatThrownBy(() -> TestPacks.make(folder, "argon2", "--lanes 9000"))
        .hasMessageStartingWith("--lanes is 9000 and the pack's memory_kib is 65536")
        .hasMessageNotContaining("--memory-kib");

    TestPacks.make(folder, "argon2", "--memory-kib 32");
    TestPacks.edit(folder, "pack.json", "\"lanes\": 4", "\"lanes\": 5");
    assertThatThrownBy(() -> Packs.inFolder(folder))
        .hasMessageContainingAll("parameters.lanes is 5 and memory_kib is 32", "at least 40");
  }

  @Test
  void ofACustomPackWhoseFieldFollowsTheParameter() throws IOException {
    Pack pack = Packs.inFolder(TestPacks.example("two-stage", folder));

    assertThatThrownBy(() -> revised(pack, "--vary", "rounds=3 words=-5"))
        .hasMessageStartingWith(
            "--vary words=-5 does not suit pack two-stage, though words=1 would")
        .hasMessageContaining("threads_per_nonce is 'words' and comes to -5");
  }

  @Test
  void ofACustomPackWithABuiltInReference() throws IOException {
    TestPacks.edit(
        TestPacks.example("two-stage", folder),
        "pack.json",
        "{\"command\": [\"python3\", \"reference.py\"]}",
        """
        {"family": "argon2", "variant": "d", "memory_kib": 1024, "passes": 1, "lanes": "${rounds}"}\
        """);
    Pack pack =
        Packs.inFolder(TestPacks.edit(folder, "pack.json", "\"bytes\": 8", "\"bytes\": 32"));

    assertThatThrownBy(() -> revised(pack, "--set", "rounds=500"))
        .hasMessageStartingWith("--set rounds=500 does not suit pack two-stage, though rounds=128")
        .hasMessageContaining("reference.lanes is 500 and memory_kib is 1024");
  }
}
