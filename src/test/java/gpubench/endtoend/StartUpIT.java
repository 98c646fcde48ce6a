package gpubench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.system.Folders;
import gpubench.testing.Cli;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What makes a command start sooner must never change its result, or leave anything behind. */
class StartUpIT {
  private static final String GATE = "gate --pack tiny-mh";

  @TempDir Path folder;

  @Test
  void aGateLeavesAClassArchiveFromWhichTheNextChildStarts() throws Exception {
    String verdict = gpubench().run(GATE).expect(0).out();
    assertThat(archives()).singleElement().satisfies(file -> assertThat(file).isNotEmptyFile());

    Path log = folder.resolve("loaded.log");
    assertThat(gpubench("-Dgpubench.childOptions=-Xlog:class+load:file=" + log).run(GATE).out())
        .isEqualTo(verdict);
    assertThat(log).content().contains("gpubench.child.gate.Gate source: shared objects file");
    assertThat(archives()).hasSize(1);
  }

  @Test
  void aDamagedArchiveOrACacheThatCannotBeWrittenChangesNothing() throws Exception {
    Cli.Result first = gpubench().run(GATE).expect(0);
    Path archive = archives().getFirst();
    byte[] whole = Files.readAllBytes(archive);
    byte[] withAHole = whole.clone();
    Arrays.fill(withAHole, 1 << 16, whole.length / 2, (byte) 0);

    for (byte[] damaged : List.of(Arrays.copyOf(whole, whole.length / 2), withAHole)) {
      Files.delete(archive);
      Files.write(archive, damaged);
      assertThat(gpubench().run(GATE).expect(0).out()).isEqualTo(first.out());
    }
    Cli withoutACache = gpubench().with("XDG_CACHE_HOME", archive.toString());
    assertThat(withoutACache.run(GATE).expect(0).out()).isEqualTo(first.out());
  }

  @Test
  void aChildThatWasStartedInVainLeavesNoFiles() throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    Cli cli = gpubench("-Djava.io.tmpdir=" + temporary).with("TMPDIR", temporary.toString());

    assertThat(cli.run("gate --pack no-such-pack").refusal()).contains("no-such-pack");
    assertThat(cli.run("gate --help").expect(0).err()).isEmpty();

    assertThat(temporary).isEmptyDirectory();
    assertThat(folder.resolve("cache/gpubench")).doesNotExist();
  }

  private List<Path> archives() {
    return Folders.list(folder.resolve("cache/gpubench/classes"), "*");
  }

  private Cli gpubench() {
    return gpubench("-Xshare:auto");
  }

  /** Starts Java as a user does. The usual start of a test has a class archive of its own. */
  private Cli gpubench(String javaOption) {
    return Cli.onPocl(folder)
        .startedBy(Cli.JAVA, javaOption, "-jar", Cli.JAR)
        .with("XDG_CACHE_HOME", folder.resolve("cache").toString());
  }
}
