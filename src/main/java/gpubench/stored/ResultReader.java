package gpubench.stored;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.BenchException;
import gpubench.Failure;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads result.json, and refuses by name what is not one. */
public final class ResultReader {
  private static final ObjectMapper MAPPER = Json.forStoredFiles();
  private static final PropertyNamingStrategies.NamingBase NAMES =
      new PropertyNamingStrategies.SnakeCaseStrategy();
  private static final List<String> REQUIRED =
      List.of("/status", "/label", "/device/name", "/pack/name", "/pack/sha256");

  private static final ClassValue<Map<String, Type>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Map<String, Type> computeValue(Class<?> record) {
          return Stream.of(record.getRecordComponents())
              .collect(
                  Collectors.toMap(
                      field -> NAMES.translate(field.getName()), RecordComponent::getGenericType));
        }
      };

  // Within this, no ratio of two figures overflows.
  private static final double EXTREME = 1e60;

  /** The file is sound, but of a later release. */
  static final class NewerSchema extends BenchException {
    NewerSchema(String file, String schema) {
      super(
          Failure.BAD_INPUT,
          file
              + " has schema "
              + schema
              + ", and this gpubench reads up to "
              + RunResult.SCHEMA
              + ". Use a newer gpubench.");
    }
  }

  private ResultReader() {}

  /** One run's document, or the array that {@code --device all --json} prints. */
  static List<RunResult> all(byte[] bytes, String file) {
    try {
      JsonNode tree = MAPPER.readTree(bytes);
      return (tree.isArray() && !tree.isEmpty() ? tree.valueStream() : Stream.of(tree))
          .map(document -> of(document, file))
          .toList();
    } catch (IOException e) {
      throw Failure.BAD_INPUT.error(
          file
              + " is cut short, damaged or not JSON. Name a run's folder, result.json or zip, or"
              + " copy it again.");
    }
  }

  /** Changes the document. */
  public static RunResult of(JsonNode document, String file) {
    JsonNode schema = document.path("schema");
    if (schema.isIntegralNumber() && schema.doubleValue() > RunResult.SCHEMA) {
      throw new NewerSchema(file, schema.asText());
    }
    if (!schema.isIntegralNumber() || schema.intValue() < 1) {
      throw foreign(file, "it has no schema number");
    }
    for (String pointer : REQUIRED) {
      if (!document.at(pointer).isTextual()) {
        throw foreign(file, "it has no " + pointer.substring(1).replace('/', '.'));
      }
    }
    complete(document, RunResult.class, file);
    try {
      return MAPPER.treeToValue(document, RunResult.class);
    } catch (JsonProcessingException e) {
      throw foreign(
          file,
          (e instanceof JsonMappingException at
                  ? at.getPath().stream()
                      .map(
                          step ->
                              Objects.toString(
                                  step.getFieldName(), String.valueOf(step.getIndex())))
                      .collect(Collectors.joining("."))
                  : "a field")
              + " is of the wrong type");
    }
  }

  /**
   * Gives every absent record an empty object, and checks the range of the numbers that will be
   * read.
   */
  private static void complete(JsonNode node, Type type, String file) {
    if (node.isNumber()
        && node.doubleValue() != 0
        && Math.abs(Math.log(Math.abs(node.doubleValue()))) > Math.log(EXTREME)) {
      throw foreign(file, "it holds the number " + node.asText());
    }
    if (type instanceof ParameterizedType collection) {
      Type element = List.of(collection.getActualTypeArguments()).getLast();
      if (node instanceof ObjectNode byName
          && element instanceof Class<?> kind
          && kind.isRecord()) {
        // Among the compilers, say, a later release may have put a field of another kind.
        byName.removeIf(each -> !each.isObject());
      }
      node.forEach(each -> complete(each, element, file));
    } else if (type instanceof Class<?> record
        && record.isRecord()
        && node instanceof ObjectNode object) {
      for (Map.Entry<String, Type> field : FIELDS.get(record).entrySet()) {
        if (field.getValue() instanceof Class<?> inner
            && inner.isRecord()
            && !object.hasNonNull(field.getKey())) {
          object.putObject(field.getKey());
        }
        complete(object.path(field.getKey()), field.getValue(), file);
      }
    }
  }

  private static BenchException foreign(String file, String why) {
    return Failure.BAD_INPUT.error(
        file
            + " is not a result of gpubench: "
            + Text.oneLine(why)
            + ". Name a run's folder, result.json or zip.");
  }
}
