package gpubench.family.custom;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.Revision;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Role;
import gpubench.system.Sha256;
import gpubench.system.Words;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import gpubench.text.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CustomFamilyTest {
  private static final JsonSchema SCHEMA =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
          .getSchema(Packs.builtInSource("custom/pack.schema.json"));

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pack.json    | "nonce_bits": 32,           | ''                              | cuda.hash.arguments[1].u32 is 'nonce' and comes to
          pack.json    | "nonce_bits": 32            | "nonce_bits": 48                | nonce_bits is '48', but must be 32 or 64
          pack.json    | "group_size": 128,          | ''                              | cuda.group_size is missing
          pack.json    | "dataset_mib": 16,          | ''                              | a file with no dataset_mib, since the pack has none
          pack.json    | ["include"]                 | ["includes"]                    | includes[0] is 'includes', but must be a folder that exists
          pack.json    | "search.cl"                 | "search.c"                      | search.c: No such file
          pack.json    | "search.cl"                 | "$(x).cl"                       | opencl.sources[0] is '$(x).cl'
          pack.json    | {"buffer": "header"}        | {"buffer": "head"}              | usable there: result, result_count, table, header
          pack.json    | {"buffer": "result_count"}, | ''                              | opencl.hash never gives the kernel the buffer result_count
          pack.json    | "global_offset": "nonce",   | ''                              | opencl.hash never gives the kernel the nonce
          pack.json    | {"u64": "target"}           | {"u64": 0}                      | never gives the kernel the target
          pack.json    | "global_offset": "first"    | "global_offset": "nonce"        | setup[0].global_offset uses 'nonce'
          pack.json    | "entry": "miner::search",   | "entry":"s","global_offset":1,  | cuda.hash.global_offset does not exist on the cuda lane
          pack.json    | "bytes": "header"           | "bytes": "header[4:9]"          | within the 8 bytes of the vectors' header
          pack.json    | {"u32": "first"}            | {"u32": "first", "u64": 1}      | an object with one of bool, u32, u64, zeros, bytes
          pack.json    | {"u32": "first"}            | "first"                         | an object such as
          pack.json    | ${group_size}               | ${size}                         | opencl.defines.WORK_SIZE uses 'size'
          pack.json    | "first_at": 4               | "first_at": 6                   | a multiple of 4
          pack.json    | "target_bits": 64           | "target_bits": 72               | at most the 64 bits of the pack's hashes
          pack.json    | {"bytes": "dataset_bytes"}  | {"cache": "reference"}          | "reference" in a pack that has one
          pack.json    | {"bytes": "dataset_bytes"}  | {"file": "table.bin"}           | table.bin: No such file
          pack.json    | "first_at": 4               | "first_at": 0                   | a place where no entry's nonce lies
          pack.json    | {"u32": "nonce"}            | {"u32": "nonce + count"}        | comes to 4294967296
          pack.json    | "nonce_bits": 32            | "nonce_bits": 32, "hash": {}    | field hash has no effect
          pack.json    | "group_size": 128,          | "group_size":96,"batch":512,    | a multiple of 96, but batch is 512
          pack.json    | ${group_size}               | ${count}                        | has count in a macro
          pack.json    | "nonce_bits": 32            | "parameters": {"Count": 1}      | parameters.Count needs another name
          pack.json    | "first_at": 4               | "empty": 0                      | left out of a list that has a count
          pack.json    | {"u32": "nonce"}            | {"local": 4}                    | arguments[1] does not exist on the cuda lane
          pack.json    | "entry": "miner::search",   | "entry":"s","group_size":[8,8], | a list no longer than that in threads
          vectors.json | "nonce": 0,                 | "nonce": "10",                  | cases[0].nonce is '10'
          vectors.json | "nonce": 0,                 | "nonce": 4294967296,            | from 0 to 2^32 - 1
          vectors.json | "nonce": 0,                 | "nonce": 4294967295,            | no other case of the same header and size covers
          vectors.json | "hash": "0000               | "hash": "00                     | must be 16 hex digits
          """)
  void whatWouldFailOnRentedTimeIsRefusedInOneLine(
      String file, String from, String to, String message) throws IOException {
    TestPacks.edit(TestPacks.example("found-list", folder), file, from, to);
    assertThatThrownBy(() -> Packs.inFolder(folder))
        .hasMessageContainingAll(folder.toString(), message)
        .hasMessageNotContaining("\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "examples/found-list",
        "examples/sha256d",
        "examples/two-stage",
        "src/test/resources/every-field",
        "any-launch",
        "starter"
      })
  void theReaderAndTheSchemaTakeThePackAndRefuseAnyMisspeltField(String name) throws IOException {
    if (name.equals("starter")) {
      TestPacks.make(folder, "custom", "a \"starter\"", Map.of());
    } else if (name.equals("any-launch")) {
      TestPacks.anyLaunch(folder);
    } else {
      TestPacks.copy(Path.of(name), folder);
    }
    JsonNode manifest = Json.parse(Files.readString(folder.resolve("pack.json")));
    assertThat(SCHEMA.validate(manifest)).isEmpty();
    Pack pack = Packs.inFolder(folder);
    assertThat(Json.value(Json.tree(pack), Pack.class).fileSha256())
        .as("in the child process")
        .isEqualTo(pack.fileSha256());
    List<ObjectNode> objects = objectsWithFixedFields(manifest).toList();
    assertThat(objects).hasSizeGreaterThan(10);
    for (ObjectNode object : objects) {
      object.put("misspelt", 1);
      Files.writeString(folder.resolve("pack.json"), manifest.toString());
      assertThat(SCHEMA.validate(manifest)).as("%s", object).isNotEmpty();
      assertThatThrownBy(() -> Packs.inFolder(folder)).hasMessageContaining("misspelt is unknown");
      object.remove("misspelt");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aManifestWithAnyValueReplacedIsEitherReadOrRefusedAsBadInput(boolean staged)
      throws IOException {
    if (staged) {
      TestPacks.anyLaunch(folder);
    } else {
      TestPacks.copy(Path.of("src/test/resources/every-field"), folder);
    }
    String original = Files.readString(folder.resolve("pack.json"));
    List<MatchResult> values =
        Pattern.compile("(?<=: )(\"[^\"]*\"|\\d+|true|\\{[^{}]*\\}|\\[[^\\[\\]]*\\])")
            .matcher(original)
            .results()
            .toList();
    List<String> others =
        List.of(
            "null",
            "-1",
            "0",
            "3",
            "1e99",
            "99999999999999999999",
            "\"\"",
            "\"count\"",
            "\"nonce\"",
            "\"target\"",
            "\".\"",
            "[]",
            "{}",
            "[{}]",
            "true");
    Random random = new Random(9);
    int refused = 0;
    for (int i = 0; i < 600; i++) {
      MatchResult value = values.get(random.nextInt(values.size()));
      Files.writeString(
          folder.resolve("pack.json"),
          original.substring(0, value.start())
              + others.get(random.nextInt(others.size()))
              + original.substring(value.end()));
      try {
        Packs.inFolder(folder);
      } catch (BenchException e) {
        assertThat(e).isInstanceOf(BadInputException.class);
        assertThat(e.getMessage()).contains(folder.toString()).hasLineCount(1);
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(400);
  }

  @Test
  void aWholeNumberMayBeWrittenWithAPoint() throws IOException {
    Pack clean = Packs.inFolder(TestPacks.example("found-list", folder));
    TestPacks.edit(folder, "pack.json", "\"capacity\": 15", "\"capacity\": 15.0");
    Pack pack =
        Packs.inFolder(TestPacks.edit(folder, "vectors.json", "\"nonce\": 0,", "\"nonce\": 0.0,"));

    assertThat(pack.vectors()).isEqualTo(clean.vectors());
    assertThat(((ResultLayout.Found) pack.recipe(Lane.Name.CUDA).result()).slots(32)).isEqualTo(15);
  }

  @Test
  void theDigestCoversIncludedFilesHoweverTheyWereSaved() throws IOException {
    Pack clean = Packs.inFolder(TestPacks.example("found-list", folder));
    assertThat(clean.fileSha256())
        .containsOnlyKeys("pack.json", "vectors.json", "search.cu", "search.cl", "include/walk.h");
    Path header = folder.resolve("include/walk.h");
    String text = Files.readString(header) + "// caf\u00e9\n";
    Files.writeString(header, text);
    Pack edited = Packs.inFolder(folder);
    Files.writeString(header, text.replace("\n", "\r\n"), UTF_16);
    assertThat(Packs.inFolder(folder)).isEqualTo(edited).isNotEqualTo(clean);
    Files.writeString(header, text, ISO_8859_1);
    assertThat(Packs.inFolder(folder).hashId()).isEqualTo(clean.hashId());
  }

  @Test
  void aSizeThatOutgrowsAnArgumentOrThatNoKernelTakesIsRuledOut() throws IOException {
    Pack starter = TestPacks.make(folder, "custom", "starter", Map.of());
    assertThat(starter.objectionTo(16383)).isEmpty();
    assertThat(starter.objectionTo(16384))
        .contains("the dataset of pack starter has at most 16383 MiB");
    assertThat(
            Packs.inFolder(
                    TestPacks.edit(
                        folder, "pack.json", "\"u32\": \"dataset_bytes", "\"u32\": \"67108864"))
                .objectionTo(32))
        .contains("the hash kernel of pack starter is not given the dataset's size");
    assertThat(Packs.inFolder(Path.of("examples/sha256d")).objectionTo(32))
        .contains("pack sha256d has no dataset");
  }

  @Test
  void theStageWithTheLongestSourceStandsForTheHash() throws IOException {
    assertThat(
            Packs.inFolder(TestPacks.anyLaunch(folder))
                .mainKernel(Role.HONEST, Lane.Name.CUDA)
                .entry())
        .isEqualTo("gather<4>");
  }

  @Test
  void aBuiltInReferenceFollowsTheParameters() throws IOException {
    TestPacks.edit(
        TestPacks.example("two-stage", folder),
        "pack.json",
        "{\"command\": [\"python3\", \"reference.py\"]}",
        "{\"family\": \"kawpow\", \"block\": \"${3 * rounds}\"}");
    Pack pack =
        Packs.inFolder(TestPacks.edit(folder, "pack.json", "\"bytes\": 8", "\"bytes\": 32"));
    assertThat(pack.spec().summary()).contains("block 192,");
    assertThat(Revision.of(pack, List.of(new Setting("--set", "rounds=5"))).spec().summary())
        .contains("block 15,");
    assertThat(Revision.of(pack, List.of(new Setting("--set", "block=7"))).spec().summary())
        .contains("block 7,");
  }

  @Test
  void theSha256dVectorsAreTheJdksAndHoldBitcoinsFirstBlock() {
    List<String> hashes = new ArrayList<>();
    for (Vectors.Warp warp : Packs.inFolder(Path.of("examples/sha256d")).vectors().warps()) {
      for (int i = 0; i < warp.hashes().size(); i++) {
        byte[] message = HexFormat.of().parseHex(warp.header() + Words.hex((int) warp.nonce() + i));
        hashes.add(HexFormat.of().formatHex(Order.LITTLE.arrange(Sha256.of(Sha256.of(message)))));
        assertThat(warp.hashes().get(i)).isEqualTo(hashes.getLast());
      }
    }
    assertThat(hashes)
        .hasSize(40)
        .contains("000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f");
  }

  private static Stream<ObjectNode> objectsWithFixedFields(JsonNode node) {
    Stream<JsonNode> children =
        node.isArray()
            ? node.valueStream()
            : node.propertyStream()
                .flatMap(
                    field ->
                        Set.of("parameters", "defines", "tuning", "buffers", "symbols")
                                .contains(field.getKey())
                            ? field.getValue().valueStream()
                            : Stream.of(field.getValue()));
    return Stream.concat(
        node instanceof ObjectNode object ? Stream.of(object) : Stream.empty(),
        children.flatMap(CustomFamilyTest::objectsWithFixedFields));
  }
}
