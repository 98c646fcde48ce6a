package gpubench.stored;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import gpubench.BenchException;
import gpubench.Failure;
import gpubench.result.Preparation;
import gpubench.result.Run;
import gpubench.step.Step;
import gpubench.text.Text;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads result.json, and refuses by name what is not one. */
public final class ResultReader {
  private static final ObjectMapper MAPPER = LenientRecords.mapper();
  private static final List<String> REQUIRED =
      List.of(
          "/status",
          "/label",
          "/device/name",
          "/device/lane",
          "/device/kind",
          "/pack/name",
          "/pack/sha256");
  private static final List<Step<?>> STEPS = Step.all();

  /** The file is sound, but of a later release. */
  static final class NewerSchema extends BenchException {
    NewerSchema(String file, String schema) {
      super(
          Failure.BAD_INPUT,
          String.format(
              "%s has schema %s, and this gpubench reads up to %s. Use a newer gpubench.",
              file, schema, Run.SCHEMA));
    }
  }

  private ResultReader() {}

  /** Reads one run's document, or the array that {@code --device all --json} prints. */
  static List<Run> all(byte[] bytes, String file) {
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

  public static Run of(JsonNode document, String file) {
    JsonNode schema = document.path("schema");
    if (schema.isIntegralNumber() && schema.doubleValue() > Run.SCHEMA) {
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

    try {
      Run run =
          MAPPER
              .treeToValue(document, Run.class)
              .with(MAPPER.treeToValue(document, Preparation.class));
      for (Step<?> step : STEPS) {
        run = run.with(MAPPER.treeToValue(document, step.resultType()));
      }
      return run;
    } catch (JsonProcessingException e) {
      if (e.getCause() instanceof ArithmeticException extreme) {
        throw foreign(file, String.valueOf(extreme.getMessage()));
      }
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

  private static BenchException foreign(String file, String why) {
    return Failure.BAD_INPUT.error(
        "%s is not a result of gpubench: %s. Name a run's folder, result.json or zip.",
        file, Text.oneLine(why));
  }
}
