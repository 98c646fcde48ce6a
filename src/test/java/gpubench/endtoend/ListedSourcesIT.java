package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.Cli;
import gpubench.testing.TestPacks;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packs from 'pack new' of release 24d98a2, whose manifests list their files in order. */
class ListedSourcesIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"warpmix, program_seed=another", "kawpow, block=3"})
  void suchAPackPassesTheGateWithANewProgram(String name, String setting) throws Exception {
    TestPacks.copy(Path.of("src/test/resources/listed-sources", name), folder.resolve("pack"));
    assertThat(Cli.onPocl(folder).run("gate --pack pack --set " + setting).expect(0).out())
        .contains("OVERALL: PASS");
  }
}
