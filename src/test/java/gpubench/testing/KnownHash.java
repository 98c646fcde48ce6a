package gpubench.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.Families;
import gpubench.pack.Field;
import gpubench.pack.algorithm.Algorithm;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** A hash that another implementation computed. */
public record KnownHash(
    String family, JsonNode parameters, String header, String nonce, String hash) {
  /** Returns the hashes of inputs that this project chose. */
  public static List<KnownHash> ours() throws IOException {
    return List.of(
        Json.value(
            Json.parse(Files.readString(Path.of("src/test/resources/vectors/control-hashes.json")))
                .get("cases"),
            KnownHash[].class));
  }

  /** Returns the hashes of three blocks of the Ergo blockchain. */
  public static List<KnownHash> published() throws IOException {
    return Needs.sharedVectors("control-hashes.json")
        .at("/autolykos2/cases")
        .valueStream()
        .limit(3)
        .map(
            each ->
                new KnownHash(
                    "autolykos2",
                    Json.object().set("block", each.get("block")),
                    each.get("header").asText(),
                    each.get("nonce").asText(),
                    each.get("hash").asText()))
        .toList();
  }

  public long nonceNumber() {
    return HexFormat.fromHexDigitsToLong(nonce);
  }

  public Algorithm algorithm() {
    return Families.algorithm(
        new Field("test", "", Json.object().put("family", family).setAll((ObjectNode) parameters)));
  }
}
