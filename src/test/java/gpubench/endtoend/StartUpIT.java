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
  @TempDir Path folder;

  @Test
  void aGateLeavesAClassArchiveFromWhichTheNextChildStarts() throws Exception {
    assertGatePasses(gpubench());
    assertThat(archives()).singleElement().satisfies(file -> assertThat(file).isNotEmptyFile());

    Path log = folder.resolve("loaded.log");
    assertGatePasses(gpubench("-Dgpubench.childOptions=-Xlog:class+load:file=" + log));
    assertThat(log).content().contains("gpubench.child.gate.Gate source: shared objects file");
    assertThat(archives()).hasSize(1);
  }

  @Test
  void aDamagedArchiveOrACacheThatCannotBeWrittenChangesNothing() throws Exception {
    assertGatePasses(gpubench());
    Path archive = archives().getFirst();
    byte[] whole = Files.readAllBytes(archive);
    byte[] withAHole = whole.clone();
    Arrays.fill(withAHole, 1 << 16, whole.length / 2, (byte) 0);

    for (byte[] damaged : List.of(Arrays.copyOf(whole, whole.length / 2), withAHole)) {
      Files.delete(archive);
      Files.write(archive, damaged);
      assertGatePasses(gpubench());
    }
    assertGatePasses(gpubench().with("XDG_CACHE_HOME", archive.toString()));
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

  private static void assertGatePasses(Cli cli) throws Exception {
    Cli.Result gate = cli.run("gate --pack tiny-mh").expect(0);
    assertThat(gate.out()).startsWith("cache check: PASS").endsWith("OVERALL: PASS (96/96)\n");
    assertThat(gate.err()).as("Java's own warnings").doesNotContain("[cds", "[aot", "archive");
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
