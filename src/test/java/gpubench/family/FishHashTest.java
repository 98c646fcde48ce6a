package gpubench.family;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.system.Words;
import gpubench.testing.Needs;
import java.io.IOException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class FishHashTest {
  @Test
  void thePublishedMessageHasItsHash() throws IOException {
    JsonNode published = Needs.sharedVectors("control-hashes.json").at("/fishhash/published");
    FishHash proper = new FishHash(FishHash.PROPER_MIB);
    int pages = (int) (proper.datasetBytes(FishHash.PROPER_MIB) / 128);
    assertThat(
            Words.hex(
                proper
                    .newReference()
                    .hash(HexFormat.of().parseHex(published.get("message").asText()), pages)))
        .isEqualTo(published.get("hash").asText());
  }
}
