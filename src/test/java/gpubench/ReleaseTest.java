package gpubench;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.pack.Packs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values that stored runs hold. Never change one. */
class ReleaseTest {
  @ParameterizedTest
  @CsvSource({
    "genesis-mh, f61c4dc488e590649fb7dbe9703334991532c5947ba74188e0bf92daeb6e92ce",
    "hourly, 04b83ef2879626aaebee8b8410d0c4c0a44b25a8baff050c394a0e98198ce59b",
    "tiny-mh, 2f9f6f64ebec4b91eb8c1403c59d1b17600f070805fdf33f0f78c8df616a80e6",
    "ethash, 48905aa757a9198e33a7b27773c873f8c4a3a834b3d925a04cddc5644f91d217",
    "kawpow, 4fc44edda18a2ac54ead0b2414150919f49799429be8c35fa0903db0a12d8538",
  })
  void aBuiltInPackKeepsItsHashId(String name, String hashId) {
    assertThat(Packs.find(name, "test").hashId()).isEqualTo(hashId);
  }
}
