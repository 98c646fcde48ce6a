package gpubench.family.kawpow;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.pack.algorithm.Reference;
import gpubench.testing.Needs;
import gpubench.text.Text;
import java.io.IOException;
import java.util.HexFormat;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The parts that KawPow shares with ProgPoW, which one program need not exercise. */
class KawpowPartsTest {
  @Test
  void everyMergeAndFunctionHasItsPublishedValue() throws IOException {
    JsonNode parts = Needs.publicVectors("kawpow").get("progpowParts");
    assertThat(parts.get("merge"))
        .hasSizeGreaterThanOrEqualTo(4)
        .allSatisfy(
            each ->
                assertThat(
                        new Operation(new Operation.Loaded(0), 0, word(each, "selector"))
                            .merge(word(each, "a"), word(each, "b")))
                    .isEqualTo(word(each, "result")));
    assertThat(parts.get("math"))
        .hasSizeGreaterThanOrEqualTo(11)
        .allSatisfy(
            each ->
                assertThat(
                        Operation.Arithmetic.of(word(each, "selector"))
                            .apply(word(each, "a"), word(each, "b")))
                    .isEqualTo(word(each, "result")));
  }

  @Test
  void kissDrawsThePublishedValues() throws IOException {
    JsonNode kiss = Needs.publicVectors("kawpow").get("kiss99");
    int[] draws =
        IntStream.generate(
                new Kiss99(word(kiss, "z"), word(kiss, "w"), word(kiss, "jsr"), word(kiss, "jcong"))
                    ::next)
            .limit(100_000)
            .toArray();
    assertThat(kiss.get("draws"))
        .isNotEmpty()
        .allSatisfy(
            draw -> assertThat(draws[draw.get("n").asInt() - 1]).isEqualTo(word(draw, "value")));
  }

  @Test
  void theSearchCaseFindsItsNonceFirst() throws IOException {
    JsonNode search = Needs.publicVectors("kawpow").get("search");
    Reference reference = new Kawpow(search.get("block").asInt(), 1024).newReference();
    long found =
        LongStream.iterate(
                HexFormat.fromHexDigitsToLong(search.get("startNonce").asText()),
                nonce -> nonce + 1)
            .limit(1000)
            .filter(
                nonce ->
                    reference
                            .hashes(search.get("header").asText(), nonce, 1, 1024)
                            .getFirst()
                            .substring(0, 64)
                            .compareTo(search.get("target").asText())
                        <= 0)
            .findFirst()
            .orElseThrow();
    assertThat(Text.hex(found)).isEqualTo(search.get("firstFound").asText());
  }

  private static int word(JsonNode owner, String name) {
    return HexFormat.fromHexDigits(owner.get(name).asText());
  }
}
