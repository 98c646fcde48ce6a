package gpubench.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.pack.recipe.Role;
import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.testing.TestPacks;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackReaderTest {
  @TempDir Path folder;

  private Pack clean;

  @BeforeEach
  void copyPack() {
    clean = Packs.inFolder(TestPacks.copyOfTiny(folder));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pack.json    | "format": 1,            | ''                          | field format is missing
          pack.json    | "format": 1             | "format": 2                 | Use a newer gpubench
          pack.json    | "format": 1,            | "format": 1                 | not valid JSON at line 3
          pack.json    | "format": 1,            | "format": 1, "format": 1,   | Duplicate field 'format'
          pack.json    | "dataset_mib": 4        | "dataset_mib": "4"          | field parameters.dataset_mib is '4', but must be a whole number
          pack.json    | "dataset_mib": 4        | "dataset_mib": 4.5          | field parameters.dataset_mib is '4.5'
          pack.json    | "dataset_mib": 4        | "dataset_mib": 4294967300   | from 1 to 16383
          pack.json    | "cache_mib"             | "cache_mb"                  | field parameters.cache_mb is unknown
          pack.json    | memory-hard             | closed-form                 | field parameters.cache_mib has no effect
          pack.json    | "dataset_seed": "tiny"  | "dataset_seed": null        | field parameters.dataset_seed is 'null'
          pack.json    | "warpmix"               | "sha3"                      | field family is 'sha3'
          pack.json    | "fill.c"                | "../fill.c"                 | field sources.fill is '../fill.c'
          pack.json    | "vectors.json"          | "/vectors.json"             | inside the pack's folder
          pack.json    | "requires": "cuda"      | "requires": "metal"         | field shapes[0].requires is 'metal'
          pack.json    | "SHAPE_CUDA"            | "A B"                       | field shapes[0].defines
          pack.json    | "l2_fetch_bytes"        | "l2_fetch"                  | shapes[0].tuning.l2_fetch[0] is 'l2_fetch=32', but must be a setting of the shape cuda
          pack.json    | "name": "local"         | "name": "other"             | shapes[2].tuning.shape[0] is 'local'
          vectors.json | 0000000000001000        | 0000000000001001            | field warps[0].nonce is '0000000000001001', but must be a multiple of 32
          vectors.json | "059c251ccc8c1f74",     | ''                          | field warps[1].hashes has 31 entries, but must have 32
          vectors.json | 059c251ccc8c1f74        | 59c251ccc8c1f74             | field warps[1].hashes[0]
          """)
  void aMalformedFileIsRefusedInOneLineThatNamesFileAndField(
      String file, String from, String to, String message) throws IOException {
    TestPacks.edit(folder, file, from, to);
    assertThatThrownBy(() -> Packs.inFolder(folder))
        .hasMessageContainingAll(folder.resolve(file).toString(), message)
        .hasMessageNotContaining("\n");
  }

  @Test
  void aMissingSourceIsNamed() throws IOException {
    Files.delete(folder.resolve("hash.c"));
    assertThatThrownBy(() -> Packs.inFolder(folder)).hasMessageContaining("hash.c: No such file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void filesSavedOnWindowsGiveTheSamePackAndDigest(String encoding) throws IOException {
    for (Path file : Folders.list(folder, "*")) {
      Files.writeString(
          file,
          "\uFEFF" + Files.readString(file).stripTrailing().replace("\n", "\r\n"),
          Charset.forName(encoding));
    }
    assertThat(Packs.inFolder(folder)).isEqualTo(clean);
  }

  @Test
  void upperCaseAndPrefixedHexGiveTheSameVectors() throws IOException {
    TestPacks.edit(folder, "vectors.json", TestPacks.A_TINY_VECTOR, "0x059C251CCC8C1F74");
    assertThat(Packs.inFolder(folder).vectors()).isEqualTo(clean.vectors());
  }

  @Test
  void anEditedSourceChangesTheDigest() throws IOException {
    TestPacks.edit(folder, "hash.c", "pass < 8", "pass < 9");
    assertThat(Packs.inFolder(folder).sha256()).isNotEqualTo(clean.sha256());
  }

  @Test
  void aLinkMayNotLeadOutOfTheFolder(@TempDir Path outside) throws IOException {
    Files.createSymbolicLink(folder.resolve("away"), outside);
    Files.copy(folder.resolve("hash.c"), outside.resolve("hash.c"));
    assertThat(Packs.inFolder(Files.createSymbolicLink(outside.resolve("pack"), folder)))
        .isEqualTo(clean);
    TestPacks.edit(folder, "pack.json", "hash.c", "away/hash.c");
    assertThatThrownBy(() -> Packs.inFolder(folder))
        .hasMessageContaining("away/hash.c is a link that leads out");
  }

  @ParameterizedTest
  @ValueSource(strings = {"my hash+1%20#?.c", "sub folder/./hash.c", "a:b\\\\c.c"})
  void aFileMayHaveAnyName(String name) throws IOException {
    Path file = folder.resolve(name.replace("\\\\", "\\"));
    Files.createDirectories(file.normalize().getParent());
    Files.move(folder.resolve("hash.c"), file);
    TestPacks.edit(folder, "pack.json", "hash.c", name);
    Pack pack = Packs.inFolder(folder);
    assertThat(pack.source(Role.HONEST, pack.shapes().getFirst()).text()).contains("hash_nonces");
  }

  @Test
  void whatIsBeyondALimitIsRefusedWithTheLimit() throws IOException {
    Files.writeString(folder.resolve("hash.c"), "x".repeat(1 << 20));
    TestPacks.edit(
        folder, "pack.json", "\"hash.c\"", "[" + "\"hash.c\",".repeat(40) + "\"hash.c\"]");
    assertThatThrownBy(() -> Packs.inFolder(folder))
        .hasMessageContainingAll("sources.honest", "32 MiB in all");
    Files.writeString(folder.resolve("vectors.json"), " ".repeat(17 << 20));
    assertThatThrownBy(() -> Packs.inFolder(folder)).hasMessageContaining("limit of 16 MiB");
    Files.writeString(folder.resolve("pack.json"), "[".repeat(65));
    assertThatThrownBy(() -> Packs.inFolder(folder)).hasMessageContaining("at most 64 levels");
    Files.delete(folder.resolve("pack.json"));
    Files.createSymbolicLink(folder.resolve("pack.json"), Path.of("/dev/zero"));
    assertThatThrownBy(() -> Packs.inFolder(folder)).hasMessageContaining("not a plain file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pack.json", "vectors.json"})
  void aDamagedFileIsEitherReadOrRefusedAsBadInput(String name) throws IOException {
    Path manifest = folder.resolve(name);
    byte[] original = Files.readAllBytes(manifest);
    Random random = new Random(2);
    int refused = 0;
    for (int i = 0; i < 400; i++) {
      byte[] damaged =
          i % 4 == 0
              ? Arrays.copyOf(original, 1 + random.nextInt(original.length))
              : original.clone();
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
      Files.write(manifest, damaged);
      try {
        Packs.inFolder(folder);
      } catch (BenchException e) {
        assertThat(e).isInstanceOf(BadInputException.class);
        assertThat(e.getMessage())
            .contains(folder.toString())
            .hasLineCount(1)
            .doesNotContain("[Source:", "Feature");
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(300);
  }

  @Test
  void aKernelFileBesideAManifestWithoutSourcesIsUsedOrRefused(@TempDir Path bare)
      throws IOException {
    TestPacks.copy(Path.of("packs/tiny-mh"), bare);
    String builtIn = Packs.inFolder(bare).sha256();

    Files.writeString(
        bare.resolve("hash.c"), Files.readString(folder.resolve("hash.c")) + "// edited\n");
    assertThat(Packs.inFolder(bare).sha256()).isNotEqualTo(builtIn);

    Files.writeString(bare.resolve("lanes-cpu.h"), "// edited\n");
    assertThatThrownBy(() -> Packs.inFolder(bare))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("lanes-cpu.h, which would be ignored", "pack new");
  }
}
