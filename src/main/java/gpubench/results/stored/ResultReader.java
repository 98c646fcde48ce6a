package gpubench.results.stored;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.MainRate;
import gpubench.results.Preparation;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.step.CompileResult;
import gpubench.results.step.CostsResult;
import gpubench.results.step.InlineResult;
import gpubench.results.step.MemoryResult;
import gpubench.results.step.ProgramsResult;
import gpubench.results.step.SecondPackResult;
import gpubench.results.step.SweepResult;
import gpubench.results.step.TradeoffResult;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads result.json and the other stored JSON files, and refuses by name what is not one. */
public final class ResultReader {
  private static final ObjectMapper MAPPER = LenientRecords.mapper();
  // The longest sweep of the longest runs stays within these.
  private static final long MOST_WEIGHT = 64 << 20;
  private static final JsonFactory LIMITED =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Json.MAX_DEPTH)
                  .maxTokenCount(2_000_000)
                  .build())
          .build();
  private static final List<String> REQUIRED =
      List.of(
          "/status",
          "/label",
          "/device/name",
          "/device/lane",
          "/device/kind",
          "/pack/name",
          "/pack/sha256");
  private static final String TOO_LARGE = "it holds far more than any run does";

  /** The parts of a run that its steps add, in the order in which the steps run. */
  private static final List<Class<? extends StepResult>> STEP_RESULTS =
      List.of(
          MainRate.class,
          CostsResult.class,
          SweepResult.class,
          InlineResult.class,
          TradeoffResult.class,
          ProgramsResult.class,
          MemoryResult.class,
          SecondPackResult.class,
          CompileResult.class);

  /** The file is sound, but of a later release. */
  static final class NewerSchema extends BadInputException {
    NewerSchema(String file, String schema) {
      super(
          String.format(
              "%s has schema %s, and this gpubench reads up to %s. Use a newer gpubench.",
              file, schema, Run.SCHEMA));
    }
  }

  private ResultReader() {}

  /** Reads one run's document, or the array that {@code --device all --json} prints. */
  static List<Run> all(InputStream stream, String file, LongConsumer weights) throws IOException {
    JsonNode tree = tree(stream, file);
    long weight = weight(tree, false);
    if (weight > MOST_WEIGHT) {
      throw foreign(file, TOO_LARGE);
    }
    weights.accept(weight);
    return (tree.isArray() && !tree.isEmpty() ? tree.valueStream() : Stream.of(tree))
        .map(document -> of(document, file))
        .toList();
  }

  /** Reads any stored JSON file, within the limits. */
  static JsonNode tree(InputStream stream, String file) throws IOException {
    try {
      JsonNode tree = MAPPER.readTree(LIMITED.createParser(stream));
      if (tree == null) {
        throw new JsonParseException("empty");
      }
      return tree;
    } catch (StreamConstraintsException e) {
      throw foreign(file, TOO_LARGE);
    } catch (JsonProcessingException | CharConversionException e) {
      throw new BadInputException(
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

    Migration.upgrade((ObjectNode) document);
    Run run = record(document, Run.class, file).with(record(document, Preparation.class, file));
    for (Class<? extends StepResult> type : STEP_RESULTS) {
      run = run.with(record(document, type, file));
    }
    return run;
  }

  /** Makes a record of the fields that it knows, and names a field of the wrong type. */
  static <T> T record(JsonNode document, Class<T> type, String file) {
    if (!document.isObject()) {
      throw foreign(file, "it is not a JSON object");
    }
    try {
      return MAPPER.treeToValue(document, type);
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

  /**
   * Returns about the bytes that a part takes as records. A sample is small, and the rest are not.
   */
  private static long weight(JsonNode node, boolean sample) {
    if (node.isObject()) {
      return (sample ? 40 : 1000)
          + node.propertyStream()
              .mapToLong(field -> weight(field.getValue(), field.getKey().equals("series")))
              .sum();
    }
    return 24
        + (node.isTextual() ? 2L * node.textValue().length() : 0)
        + node.valueStream().mapToLong(item -> weight(item, sample)).sum();
  }

  private static BenchException foreign(String file, String why) {
    return new BadInputException(
        "%s is not a result of gpubench: %s. Name a run's folder, result.json or zip.",
        file, Text.oneLine(why));
  }
}
