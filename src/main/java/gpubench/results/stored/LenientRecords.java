package gpubench.results.stored;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.impl.PropertyValueBuffer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.module.SimpleValueInstantiators;
import gpubench.text.Json;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets Jackson make records from stored files, which may lack fields or have unknown ones. An
 * absent component that is not nullable becomes an empty string, list, map or record. An absent
 * outcome becomes a skipped one.
 */
final class LenientRecords extends ValueInstantiator.Delegating {
  // Larger and smaller numbers are refused, so that no ratio of two figures overflows.
  private static final double EXTREME = 1e60;

  private static final Map<Class<?>, JsonNode> BLANKS =
      Map.of(
          String.class, Json.tree(""), List.class, Json.tree(List.of()), Map.class, Json.object());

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
