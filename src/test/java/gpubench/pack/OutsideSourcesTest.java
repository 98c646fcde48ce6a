package gpubench.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.system.error.BadInputException;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources that lie outside their pack's folder. */
class OutsideSourcesTest {
  @TempDir Path folder;
  private Path pack;
  private Path source;

  @BeforeEach
  void moveTheKernelOutOfThePack() throws IOException {
    pack = folder.resolve("bench");
    TestPacks.make(pack, "custom", "--dataset-mib 1");
    source = Files.move(pack.resolve("kernel.c"), folder.resolve("kernel.c"));
    TestPacks.edit(pack, "pack.json", "\"kernel.c\"", "\"../kernel.c\"");
  }

  private Pack load() {
    return Packs.inFolder(pack);
  }

  @Test
  void theyAndTheirHeadersCountInTheDigest() throws IOException {
    Files.writeString(source, "#include \"more.h\"\n" + Files.readString(source));
    Files.writeString(folder.resolve("more.h"), "// one");
    Pack before = load();
    Files.writeString(folder.resolve("more.h"), "// two");

    assertThat(before.outsideFiles()).containsExactlyInAnyOrder("../kernel.c", "../more.h");
    assertThat(load().sha256()).isNotEqualTo(before.sha256());
  }

  @ParameterizedTest
  @ValueSource(strings = {"id_ed25519", "keys.json", ".ssh/key.c", ".key.h"})
  void aFileThatIsHiddenOrNotNamedLikeSourceIsNotRead(String name) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), "private");
    Files.writeString(source, "#include \"" + name + "\"\n" + Files.readString(source));
    assertThat(load().outsideFiles()).containsExactly("../kernel.c");

    TestPacks.edit(pack, "pack.json", "../kernel.c", "../" + name);
    assertThatThrownBy(this::load).isInstanceOf(BadInputException.class).hasMessageContaining(name);
  }

  @Test
  void aLinkCannotGiveAnotherFileTheNameOfASource() throws IOException {
    Files.delete(source);
    Files.createSymbolicLink(source, Files.writeString(folder.resolve("id_ed25519"), "private"));
    assertThatThrownBy(this::load).hasMessageContaining("not named like source code");
  }

  @Test
  void vectorsStayInsideThePack() throws IOException {
    Files.move(pack.resolve("vectors.json"), folder.resolve("vectors.c"));
    TestPacks.edit(pack, "pack.json", "vectors.json", "../vectors.c");
    assertThatThrownBy(this::load).hasMessageContaining("field vectors is '../vectors.c'");
  }

  @Test
  void aStoredCopyOfThePackOnlyListsThem() throws IOException {
    Path copy = Packs.save(load(), folder.resolve("run"), "copy");
    try (Stream<Path> files = Files.walk(folder.resolve("run"))) {
      assertThat(files.filter(Files::isRegularFile))
          .extracting(file -> copy.relativize(file).toString())
          .containsExactlyInAnyOrder("pack.json", "vectors.json", "NOT-COPIED.txt");
    }
    assertThat(copy.resolve("NOT-COPIED.txt")).content().contains("../kernel.c");
  }
}
