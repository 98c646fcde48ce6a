package gpubench.family;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.algorithm.Algorithm;
import gpubench.system.error.BenchException;
import gpubench.testing.KnownHash;
import gpubench.testing.Needs;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.generators.SCrypt;
import org.bouncycastle.crypto.params.Argon2Parameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The references and the parameters of FishHash, Autolykos, Argon2 and scrypt. */
class ControlHashesTest {
  @TempDir Path folder;

  @Test
  void theReferencesAgreeWithOtherImplementations() throws IOException {
    assertThat(KnownHash.ours()).hasSize(17).allSatisfy(ControlHashesTest::assertReproduced);
  }

  @Test
  void autolykosFollowsErgosChain() throws IOException {
    assertThat(KnownHash.published()).hasSize(3).allSatisfy(ControlHashesTest::assertReproduced);
    assertThat(
            Needs.sharedVectors("control-hashes.json")
                .at("/autolykos2/entries_at_block")
                .properties())
        .isNotEmpty()
        .allSatisfy(
            entries -> {
              Algorithm algorithm =
                  new KnownHash(
                          "autolykos2",
                          Json.object().put("block", Integer.parseInt(entries.getKey())),
                          "",
                          "",
                          "")
                      .algorithm();
              assertThat(algorithm.datasetBytes(algorithm.datasetMib()))
                  .isEqualTo(32 * entries.getValue().asLong());
            });
  }

  @ParameterizedTest
  @CsvSource({
    "argon2, --lanes 0, --lanes",
    "argon2, --lanes 16777216, --lanes",
    "argon2, --memory-kib 31, --memory-kib",
    "argon2, --lanes 9000, memory_kib",
    "argon2, --passes 0, --passes",
    "argon2, --variant x, --variant",
    "argon2, --memory-kib 2000000000, memory_kib",
    "scrypt, --n 1, --n",
    "scrypt, --n 1000, power of two",
    "scrypt, --r 1 --n 65536, --n",
    "scrypt, --r 0, --r",
    "scrypt, --r 1024 --p 1048576, --p",
    "scrypt, --n 1073741824, lower n to at most",
    "scrypt, --n 1073741824 --r 16384, lower n to at most",
    "fishhash, --dataset-mib 0, --dataset-mib",
    "autolykos2, --block -1, --block"
  })
  void anImpossibleParameterIsNamedAndNothingIsWritten(
      String family, String options, String named) {
    assertThatThrownBy(() -> TestPacks.make(folder.resolve("new"), family, options))
        .isInstanceOf(BenchException.class)
        .hasMessageContaining(named);
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"argon2, 6", "scrypt, 48", "fishhash, 96", "autolykos2, 96"})
  void aSlowHashHasFewerVectors(String name, int vectors) {
    assertThat(
            Packs.find(name, "test").vectors().warps().stream()
                .flatMap(warp -> warp.hashes().stream()))
        .hasSize(vectors);
  }

  // The hashes are OpenSSL's. Bouncy Castle's own scrypt ends at r = 512.
  @ParameterizedTest
  @CsvSource({
    "4, 512, 1, 14985454418eb7cf299629b90518d92fa124fa6e2bce2587904c4dd0342861df",
    "4, 513, 2, 1ca7c3d01830898ecba62e769d40333db892ea9d94b3a052cde350537d0de403",
    "2, 1025, 1, ccccb5400b5642749242b820552c343f5964551c6bfa2d69f1b8e2394e5e89f5",
    "16, 2048, 1, 3aaca6e61bed38b33f23c1781d0ff8574857d7dc7d7b2f7a556033e6aed21d1a"
  })
  void scryptIsRightWithWideBlocks(int n, int r, int p, String hash) {
    assertReproduced(
        new KnownHash(
            "scrypt",
            Json.object().put("n", n).put("r", r).put("p", p),
            "00".repeat(32),
            "0000000000000000",
            hash));
  }

  @Test
  void scryptHasOnlyTheSizesOfAPowerOfTwoBlocks() {
    Pack pack = Packs.find("scrypt", "test");
    assertThat(pack.objectionTo(64)).isEmpty();
    assertThat(pack.objectionTo(48).orElseThrow()).contains("48 MiB", "r = 8");
  }

  @Test
  void aCustomPackHasItsReferencesTrafficAtEachSizeUnlessItStatesItsOwn() throws IOException {
    TestPacks.make(folder.resolve("pack"), "custom", "--dataset-mib 1");
    Path pack =
        TestPacks.edit(
            folder.resolve("pack"),
            "pack.json",
            "\"vectors\": \"vectors.json\"",
            """
            "defines": {"KEEP_EVERY": 4}, "reference": {"family": "scrypt", "n": 1024, "r": 8, "p": 1}\
            """);
    TestPacks.edit(pack, "pack.json", "\"bytes\": 8,", "\"bytes\": 32,");
    assertThat(bytesPerHash(pack, 4)).isEqualTo(64 * 4);

    TestPacks.edit(pack, "pack.json", "\"reads\": {\"per_hash\": 64, \"bytes\": 4},", "");
    assertThat(bytesPerHash(pack, 1)).isEqualTo(2 << 20);
    assertThat(bytesPerHash(pack, 4)).isEqualTo(8 << 20);
  }

  private static long bytesPerHash(Path folder, int mib) {
    Pack pack = Packs.inFolder(folder);
    return pack.reads(mib, pack.shapes().getFirst()).orElseThrow().bytesPerHash();
  }

  private static void assertReproduced(KnownHash known) {
    Algorithm algorithm = known.algorithm();
    assertThat(
            algorithm
                .newReference()
                .hashes(known.header(), known.nonceNumber(), 1, algorithm.datasetMib()))
        .containsExactly(known.hash());
  }

  @Test
  void argon2AndScryptAgreeWithBouncyCastleAtRandomCosts() {
    Random random = new Random(26);
    for (int trial = 0; trial < 40; trial++) {
      byte[] password = new byte[random.nextInt(20)];
      byte[] salt = new byte[8 + random.nextInt(40)];
      random.nextBytes(password);
      random.nextBytes(salt);
      int lanes = 1 + random.nextInt(5);
      int kib = 8 * lanes + random.nextInt(3000);
      Argon2 argon2 =
          new Argon2(
              List.of(Argon2.Type.values()).get(trial % 3), kib, 1 + random.nextInt(3), lanes);
      Argon2BytesGenerator generator = new Argon2BytesGenerator();
      generator.init(
          new Argon2Parameters.Builder(argon2.type().number)
              .withVersion(Argon2Parameters.ARGON2_VERSION_13)
              .withMemoryAsKB(kib)
              .withIterations(argon2.passes())
              .withParallelism(lanes)
              .withSalt(salt)
              .build());
      byte[] expected = new byte[argon2.hashBytes()];
      generator.generateBytes(password, expected);
      assertThat(argon2.hash(password, salt, argon2.ownBytes()))
          .as("%s", argon2)
          .isEqualTo(expected);

      Scrypt scrypt =
          new Scrypt(2 << random.nextInt(9), 1 + random.nextInt(9), 1 + random.nextInt(3));
      scrypt = trial == 0 ? new Scrypt(1 << 15, 5, 1) : scrypt;
      assertThat(scrypt.hash(password, salt, scrypt.ownBytes()))
          .as("%s", scrypt)
          .isEqualTo(
              SCrypt.generate(
                  password, salt, scrypt.n(), scrypt.r(), scrypt.p(), scrypt.hashBytes()));
    }
  }
}
