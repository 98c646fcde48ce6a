package gpubench.family.ethash;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.family.ethash.EpochAlgorithm.Epoch;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.system.Words;
import gpubench.testing.Needs;
import gpubench.testing.PublicCase;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The CPU references of Ethash and KawPow against the published values. */
class EpochAlgorithmsTest {
  @ParameterizedTest
  @CsvSource({"ethash, 7", "kawpow, 14"})
  void everyCaseIsReproduced(String family, int ofTheRealThing) throws IOException {
    List<PublicCase> cases = PublicCase.of(family);
    assertThat(cases).filteredOn(each -> each.datasetMib() == null).hasSize(ofTheRealThing);
    assertThat(cases)
        .allSatisfy(
            each ->
                assertThat(
                        each.algorithm()
                            .newReference()
                            .hashes(each.header(), each.nonce(), 1, each.mib()))
                    .containsExactly(each.hashAndMix()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ethash", "kawpow"})
  void sizesAndSeedsFollowFromTheEpoch(String family) throws IOException {
    JsonNode file = Needs.publicVectors(family);
    assertThat(both(file, "sizes"))
        .allSatisfy(
            size -> {
              Algorithm algorithm = atEpoch(family, file, size);
              assertThat(algorithm.cacheBytes()).isEqualTo(size.get("cacheBytes").asLong());
              assertThat(algorithm.datasetBytes(algorithm.datasetMib()))
                  .isEqualTo(size.get("datasetBytes").asLong());
              assertThat(algorithm.caveat(algorithm.datasetMib())).isEmpty();
              assertThat(algorithm.caveat(algorithm.datasetMib() - 1)).isPresent();
            });
    assertThat(both(file, "epochSeeds"))
        .allSatisfy(
            seed ->
                assertThat(Words.hex(new Epoch(seed.get("epoch").asInt()).seed()))
                    .isEqualTo(seed.get("seed").asText()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ethash", "kawpow"})
  void datasetPagesAreReproduced(String family) throws IOException {
    JsonNode file = Needs.publicVectors(family);
    assertThat(both(file, "datasetPages"))
        .allSatisfy(
            page -> {
              Reference reference = atEpoch(family, file, page).newReference();
              int item = 2 * page.get("page").asInt();
              assertThat(Words.hex(reference.item(item)) + Words.hex(reference.item(item + 1)))
                  .isEqualTo(page.get("bytes").asText());
            });
  }

  @Test
  void cachesHaveTheirDigests() throws IOException {
    assertThat(both(Needs.publicVectors("ethash"), "cacheDigests"))
        .allSatisfy(
            cache ->
                assertThat(
                        Words.hex(
                            Keccak.hash256(new Epoch(cache.get("epoch").asInt()).cache().words())))
                    .isEqualTo(cache.get("keccak256").asText()));
  }

  @Test
  void keccakHasItsOwnPaddingAndBothWidths() throws IOException {
    assertThat(both(Needs.publicVectors("ethash"), "keccak"))
        .allSatisfy(
            each -> {
              byte[] input = HexFormat.of().parseHex(each.get("input").asText());
              assertThat(Words.hex(Keccak.hash(input, 8)))
                  .isEqualTo(each.get("keccak256").asText());
              assertThat(Words.hex(Keccak.hash(input, 16)))
                  .isEqualTo(each.get("keccak512").asText());
            });
    assertThat(Keccak.f800(Keccak.f800(new int[25])))
        .containsExactly(
            Needs.publicVectors("kawpow")
                .at("/keccakF800/zeroStateTwice")
                .valueStream()
                .mapToInt(word -> HexFormat.fromHexDigits(word.asText()))
                .toArray());
  }

  private static List<JsonNode> both(JsonNode file, String name) {
    assertThat(file.get(name)).isNotEmpty();
    return Stream.concat(
            file.get(name).valueStream(), file.path("derived").path(name).valueStream())
        .toList();
  }

  private static Algorithm atEpoch(String family, JsonNode file, JsonNode entry) {
    return new PublicCase(
            family, entry.get("epoch").asInt() * file.get("epochLength").asInt(), null, "", 0, "")
        .algorithm();
  }
}
