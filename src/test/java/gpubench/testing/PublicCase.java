package gpubench.testing;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.pack.Families;
import gpubench.pack.Field;
import gpubench.pack.algorithm.Algorithm;
import gpubench.text.Json;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/**
 * One published hash of Ethash or KawPow. {@code datasetMib} is null if the dataset has the real
 * size for that block.
 */
public record PublicCase(
    String family, int block, Integer datasetMib, String header, long nonce, String hashAndMix) {
  /** Returns the cases at the real dataset sizes, and then the cases with smaller datasets. */
  public static List<PublicCase> of(String family) throws IOException {
    JsonNode file = Needs.publicVectors(family);
    return Stream.concat(
            file.get("cases").valueStream(), file.at("/derived/smallDataset").valueStream())
        .map(
            each ->
                new PublicCase(
                    family,
                    each.get("block").asInt(),
                    each.has("requestedBytes")
                        ? Integer.valueOf((int) (each.get("requestedBytes").asLong() >> 20))
                        : null,
                    each.get("header").asText(),
                    HexFormat.fromHexDigitsToLong(each.get("nonce").asText()),
                    each.get("hash").asText() + each.get("mix").asText()))
        .toList();
  }

  public Algorithm algorithm() {
    return Families.algorithm(
        new Field("test", "", Json.object().put("family", family).put("block", block)));
  }

  public int mib() {
    return datasetMib != null ? datasetMib : algorithm().datasetMib();
  }
}
