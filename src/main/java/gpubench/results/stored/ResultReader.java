package gpubench.results.stored;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.impl.PropertyValueBuffer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.module.SimpleValueInstantiators;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.results.MainRate;
import gpubench.results.MemoryMap.MemoryResult;
import gpubench.results.Preparation;
import gpubench.results.Run;
import gpubench.results.StepResult;
import gpubench.results.step.CompileResult;
import gpubench.results.step.CostsResult;
import gpubench.results.step.InlineResult;
import gpubench.results.step.ProgramsResult;
import gpubench.results.step.RelativeResult;
import gpubench.results.step.SecondPackResult;
import gpubench.results.step.SweepResult;
import gpubench.results.step.TradeoffResult;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Reads result.json and the other stored JSON files.
 *
 * <p>These files may come from other people, so they are read within limits, which docs/results.md
 * states. Whatever is damaged, foreign or too large is refused with a message that names the file.
 */
public final class ResultReader {
  private static final ObjectMapper MAPPER = LenientRecords.mapper();
  private static final int MOST_TOKENS = 2_000_000;
  private static final JsonFactory LIMITED =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Json.MAX_DEPTH)
                  .maxTokenCount(MOST_TOKENS)
                  .build())
          .build();

  // Two tokens, "{}", make a whole record, so the lists of large records have limits of their own.
  private static final int MOST_RUNS = 128;
  private static final Map<String, Integer> MOST_ENTRIES =
      Map.of(
          "/sweep", 256,
          "/tradeoff", 32,
          "/programs", 500,
          "/tuning", 32,
          "/memory/points", 4096,
          "/points", 4096);

  private static final List<String> REQUIRED =
      List.of(
          "status",
          "label",
          "device.name",
          "device.lane",
          "device.kind",
          "pack.name",
          "pack.sha256");

  /** The parts of a run, in the order in which their steps run. */
  private static final List<Class<? extends StepResult>> STEP_RESULTS =
      List.of(
          Preparation.class,
          MainRate.class,
          CostsResult.class,
          SweepResult.class,
          InlineResult.class,
          TradeoffResult.class,
          ProgramsResult.class,
          RelativeResult.class,
          MemoryResult.class,
          SecondPackResult.class,
          CompileResult.class);

  /** The file may be intact, but a later release wrote it. */
  static final class NewerSchema extends BadInputException {
    NewerSchema(String file, String schema) {
      super(
          "%s has schema %s, and this gpubench reads up to %s. Use a newer gpubench.",
          file, schema, Run.SCHEMA);
    }
  }

  private ResultReader() {}

  /** Reads one run's document, or the array that {@code --device all --json} prints. */
  static List<Run> all(JsonNode tree, String file) {
    if (!tree.isArray() || tree.isEmpty()) {
      return List.of(of(tree, file));
    }
    if (tree.size() > MOST_RUNS) {
      throw foreign(file, "it holds more than " + MOST_RUNS + " runs");
    }
    return tree.valueStream().map(document -> of(document, file)).toList();
  }

  /** Parses any stored JSON file. */
  static JsonNode tree(InputStream stream, String file) throws IOException {
    try {
      JsonNode tree = MAPPER.readTree(LIMITED.createParser(stream));
      if (tree == null) {
        throw new JsonParseException("empty");
      }
      return tree;
    } catch (StreamConstraintsException _) {
      throw foreign(file, "it holds far more than any run does");
    } catch (JsonProcessingException | CharConversionException _) {
      throw new BadInputException(
          "%s is cut short, damaged or not JSON. Name a run's folder, result.json or zip, or copy"
              + " it again.",
          file);
    }
  }

  /** Makes a run of its document, which {@link Migration} first brings up to date in place. */
  public static Run of(JsonNode document, String file) {
    JsonNode schema = document.path("schema");
    if (schema.isIntegralNumber() && schema.doubleValue() > Run.SCHEMA) {
      throw new NewerSchema(file, schema.asText());
    }
    if (!schema.isIntegralNumber() || schema.intValue() < 1) {
      throw foreign(file, "it has no schema number");
    }
    for (String field : REQUIRED) {
      if (!document.at("/" + field.replace('.', '/')).isTextual()) {
        throw foreign(file, "it has no " + field);
      }
    }
    Run run = record(Migration.upgrade((ObjectNode) document), Run.class, file);
    for (Class<? extends StepResult> type : STEP_RESULTS) {
      run = run.with(record(document, type, file));
    }
    return run;
  }

  /** Makes a record from the fields that it knows. The error for a wrong type names the field. */
  static <T> T record(JsonNode document, Class<T> type, String file) {
    if (!document.isObject()) {
      throw foreign(file, "it is not a JSON object");
    }
    for (Map.Entry<String, Integer> limit : MOST_ENTRIES.entrySet()) {
      if (document.at(limit.getKey()).size() > limit.getValue()) {
        String field = limit.getKey().substring(1).replace('/', '.');
        throw foreign(file, field + " has more than " + limit.getValue() + " entries");
      }
    }
    try {
      return MAPPER.treeToValue(document, type);
    } catch (JsonMappingException e) {
      if (e.getCause() instanceof ArithmeticException extreme) {
        throw foreign(file, String.valueOf(extreme.getMessage()));
      }
      StringJoiner field = new StringJoiner(".").setEmptyValue("a field");
      e.getPath().forEach(at -> field.add(Objects.toString(at.getFieldName(), "" + at.getIndex())));
      throw foreign(file, field + " is of the wrong type");
    } catch (JsonProcessingException _) {
      throw foreign(file, "a field is of the wrong type");
    }
  }

  private static BadInputException foreign(String file, String why) {
    return new BadInputException(
        "%s is not a result of gpubench: %s. Name a run's folder, result.json or zip.",
        file, Text.oneLine(why));
  }

  /**
   * Lets Jackson make records from stored files, which may lack fields or have unknown ones. An
   * absent component that is not nullable becomes an empty string, list, map or record. An absent
   * outcome becomes a skipped one.
   */
  private static final class LenientRecords extends ValueInstantiator.Delegating {
    // Larger and smaller numbers are refused, so that no ratio of two figures overflows.
    private static final double EXTREME = 1e60;

    private static final Map<Class<?>, JsonNode> BLANKS =
        Map.of(
            String.class,
            Json.tree(""),
            List.class,
            Json.tree(List.of()),
            Map.class,
            Json.object());

    private final RecordComponent[] components;

    private LenientRecords(ValueInstantiator strict) {
      super(strict);
      components = strict.getValueClass().getRecordComponents();
    }

    static ObjectMapper mapper() {
      SimpleModule module = new SimpleModule();
      module.setValueInstantiators(
          new SimpleValueInstantiators() {
            @Override
            public ValueInstantiator findValueInstantiator(
                DeserializationConfig config, BeanDescription type, ValueInstantiator strict) {
              return type.isRecordType() ? new LenientRecords(strict) : strict;
            }
          });
      return Json.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
          .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
          .addModule(module)
          .build();
    }

    @Override
    public Object createFromObjectWith(
        DeserializationContext context, SettableBeanProperty[] fields, PropertyValueBuffer read)
        throws IOException {
      Object[] values = read.getParameters(fields);
      for (int i = 0; i < values.length; i++) {
        if (values[i] == null
            && !components[i].getAnnotatedType().isAnnotationPresent(Nullable.class)) {
          JsonNode blank =
              BLANKS.getOrDefault(components[i].getType(), Json.object().put("skipped", ""));
          values[i] = context.readTreeAsValue(blank, fields[i].getType());
        }
        requireUsable(values[i]);
      }
      return createFromObjectWith(context, values);
    }

    private static void requireUsable(@Nullable Object value) {
      switch (value) {
        case Double number
            when number != 0 && Math.abs(Math.log10(Math.abs(number))) > Math.log10(EXTREME) ->
            throw new ArithmeticException("it holds the number " + number);
        case List<?> list -> list.forEach(LenientRecords::requireUsable);
        case Map<?, ?> map -> map.values().forEach(LenientRecords::requireUsable);
        case null, default -> {}
      }
    }
  }
}
