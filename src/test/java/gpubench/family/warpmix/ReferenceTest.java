package gpubench.family.warpmix;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.family.warpmix.ProgramGenerator.Instruction;
import gpubench.pack.Packs;
import gpubench.pack.algorithm.Reference;
import gpubench.testing.TestPacks;
import gpubench.text.Text;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReferenceTest {
  @ParameterizedTest
  @ValueSource(strings = {"tiny-mh", "hourly", "genesis-mh"})
  void reproducesEveryStageOfThePublishedVectors(String name) throws IOException {
    JsonNode file = TestPacks.published(name);
    JsonNode debug = file.get("debug");
    Warpmix parameters = (Warpmix) Packs.find(name, "test").algorithm().orElseThrow();
    Reference reference = parameters.newReference();
    String header = file.get("header").asText();

    assertThat(words(IntStream.of(parameters.key()))).isEqualTo(debug.get("K").asText());
    assertThat(ProgramGenerator.generate(parameters.programSeed()))
        .map(ReferenceTest::listing)
        .isEqualTo(texts(debug.get("program")));
    for (Map.Entry<String, JsonNode> line : debug.path("cache_lines").properties()) {
      int start = Integer.parseInt(line.getKey()) * 16;
      assertThat(words(IntStream.range(start, start + 16).map(reference.cache()::get)))
          .isEqualTo(line.getValue().asText());
    }
    for (Map.Entry<String, JsonNode> word : debug.get("dataset_words").properties()) {
      int index = Integer.parseUnsignedInt(word.getKey());
      assertThat(words(IntStream.of(reference.item(index >>> 4)[index & 15])))
          .isEqualTo(word.getValue().asText());
    }
    for (JsonNode warp : file.get("warps")) {
      long nonce = HexFormat.fromHexDigitsToLong(warp.get("nonce").asText());
      assertThat(reference.hashes(header, nonce, 32, parameters.datasetMib()))
          .isEqualTo(texts(warp.get("hashes")));
    }
    for (Map.Entry<String, JsonNode> size : debug.get("lane0_hash_by_dataset_mib").properties()) {
      assertThat(reference.hashes(header, 4096, 1, Integer.parseInt(size.getKey())).getFirst())
          .isEqualTo(size.getValue().asText());
    }
  }

  private static String listing(Instruction i) {
    String rest =
        i.op() == Instruction.Op.LOAD ? "" : " t=" + i.t() + " imm=" + words(IntStream.of(i.imm()));
    return Text.word(i.op()) + " d=" + i.d() + " s=" + i.s() + rest;
  }

  private static String words(IntStream words) {
    return words.mapToObj(HexFormat.of()::toHexDigits).collect(Collectors.joining(" "));
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }
}
