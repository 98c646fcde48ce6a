package gpubench.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class VectorsTest {
  private static final String PLAIN = "{'nonce': 0, 'hash': '0011223344556677'}";
  private static final String MIXED = "{'nonce': 1, 'hash': '8899aabbccddeeff', 'mix': 'abcd'}";

  private static Vectors read(String... cases) {
    String json = "{'header': '00', 'cases': [" + String.join(", ", cases) + "]}";
    return VectorsReader.anyCases(
        Field.root("vectors.json", json.replace('\'', '"')), 0, 32, Map.of());
  }

  @Test
  void aMixIsKeptWhicheverCaseHasIt() {
    assertThat(read(PLAIN, MIXED).warps().getFirst().hashes())
        .containsExactly("0011223344556677", "8899aabbccddeeffabcd");
    assertThat(read(MIXED, PLAIN).answerLengths()).containsExactly(8, 10);
  }

  @Test
  void mixesOfTwoLengthsAreRefused() {
    assertThatThrownBy(() -> read(MIXED, MIXED.replace("1", "2").replace("abcd", "ab")))
        .hasMessageContainingAll("cases[1].mix", "4 hex digits");
  }

  @Test
  void whatAComparisonLeavesOutIsNamed() {
    Vectors mixed = read(PLAIN, MIXED);
    assertThat(mixed.partBeyond(10)).isEmpty();
    assertThat(mixed.partBeyond(8)).contains("mix digests");
    assertThat(mixed.partBeyond(4)).contains("hash bits after the first 32, and mix digests");
    assertThat(read(PLAIN).partBeyond(8)).isEmpty();
    assertThat(read(PLAIN).partBeyond(4)).contains("hash bits after the first 32");
  }
}
