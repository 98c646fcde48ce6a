package gpubench.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.testing.TestPacks;
import gpubench.text.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One declaration gives a parameter's option, its help, its manifest field and its --set. */
class ParameterTest {
  @TempDir Path folder;

  @Test
  void theHelpShowsTheDefaultThatANewPackGets() {
    assertThat(Families.named("scrypt", "test").parameters())
        .map(parameter -> parameter.flag() + " " + parameter.help())
        .contains("--r the size of a block, in 128 bytes (8)");
    assertThat(Revision.valueOf(TestPacks.make(folder, "scrypt", "--n 4"), "r")).contains("8");
  }

  @Test
  void everyWayOfGivingAValueHasTheSameRangeAndIsNamedInTheError() throws IOException {
    String range = " is '65537', but must be a whole number from 1 to 65536.";
    assertThatThrownBy(() -> TestPacks.make(folder, "scrypt", "--p 65537"))
        .hasMessage("--p" + range);

    Pack pack = TestPacks.make(folder, "scrypt", "--n 4");
    assertThatThrownBy(() -> Revision.of(pack, List.of(new Setting("--set", "p=65537"))))
        .hasMessage("--set p" + range);

    TestPacks.edit(folder, "pack.json", "\"p\": 1", "\"p\": 65537");
    assertThatThrownBy(() -> Packs.inFolder(folder))
        .hasMessageEndingWith("field parameters.p" + range);
  }

  @Test
  void aDefaultThatFollowsAnotherParameterIsNotWrittenDown() {
    Pack pack = TestPacks.make(folder, "autolykos2", "--block 0");
    Pack later =
        Revision.previewWithoutVectors(pack, List.of(new Setting("--set", "block=614400")));

    assertThat(pack.sizeMib()).isEqualTo(2048);
    assertThat(later.sizeMib()).isEqualTo(2151);
  }
}
