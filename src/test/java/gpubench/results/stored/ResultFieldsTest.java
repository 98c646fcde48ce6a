package gpubench.results.stored;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.testing.SavedRun;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Pins the fields of result.json. The records of a run are also its stored format, so regrouping or
 * renaming their components can change that format unnoticed. The document has made-up figures.
 */
class ResultFieldsTest {
  private final JsonNode schema = read("docs/result.schema.json");
  private final JsonNode document = read("src/test/resources/every-field-result.json");

  ResultFieldsTest() throws IOException {}

  @Test
  void everyFieldIsReadAndWrittenBackUnchanged() throws IOException {
    JsonNode written = ResultReader.of(document.deepCopy(), "test").json();

    assertThat(Json.parse(written.toString())).isEqualTo(document);
  }

  @Test
  void theDocumentHasEveryFieldOfTheSchema() throws IOException {
    Set<String> declared = new HashSet<>();
    Set<String> used = new HashSet<>();
    collectDeclared("", declared);
    collectUsed("", document, used);

    assertThat(SavedRun.schemaFaults(document)).isEmpty();
    assertThat(declared).hasSizeGreaterThan(200).isSubsetOf(used);
  }

  /** Collects the schema's pointer of each field that is declared at or below a pointer. */
  private void collectDeclared(String pointer, Set<String> declared) {
    JsonNode part = schema.at(pointer);
    for (Map.Entry<String, JsonNode> child : part.properties()) {
      if (pointer.endsWith("/properties")) {
        declared.add(pointer + "/" + child.getKey());
      }
      collectDeclared(pointer + "/" + child.getKey(), declared);
    }
    for (int i = 0; part.isArray() && i < part.size(); i++) {
      collectDeclared(pointer + "/" + i, declared);
    }
  }

  /** Walks a value together with its part of the schema, and collects the fields that it has. */
  private void collectUsed(String pointer, JsonNode value, Set<String> used) {
    JsonNode part = schema.at(pointer);
    if (part.isMissingNode()) {
      return;
    }
    if (part.has("$ref")) {
      collectUsed(part.get("$ref").asText().substring(1), value, used);
    }
    for (String choice : Set.of("anyOf", "allOf")) {
      for (int i = 0; i < part.path(choice).size(); i++) {
        collectUsed(pointer + "/" + choice + "/" + i, value, used);
      }
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      used.add(pointer + "/properties/" + field.getKey());
      collectUsed(pointer + "/properties/" + field.getKey(), field.getValue(), used);
      collectUsed(pointer + "/additionalProperties", field.getValue(), used);
    }
    if (value.isArray()) {
      value.forEach(item -> collectUsed(pointer + "/items", item, used));
    }
  }

  private static JsonNode read(String file) throws IOException {
    return Json.parse(Files.readString(Path.of(file)));
  }
}
