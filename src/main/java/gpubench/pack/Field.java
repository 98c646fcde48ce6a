package gpubench.pack;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A place in a JSON file that a user may have edited. Every error names the file and the field. */
public record Field(String file, String path, JsonNode node) {
  static Field root(String file, String text) {
    try {
      JsonNode root = Json.parseEdited(text);
      if (!root.isObject()) {
        throw new BadInputException(
            file + " does not hold a JSON object. Compare it with one from 'gpubench pack new'.");
      }
      return new Field(file, "", root);
    } catch (StreamConstraintsException e) {
      throw new BadInputException(
          "%s is over a limit: at most %s levels of nesting, 1000 digits in a number and 50000"
              + " characters in a field's name. Compare it with one from 'gpubench pack new'.",
          file, Json.MAX_DEPTH);
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String place =
          at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
      // What follows in brackets is about the parser, not about the file.
      String cause =
          Text.oneLine(e.getOriginalMessage())
              .replaceFirst(
                  "( \\((start marker|for |bound as|not recognized|consider enabling)|: enable"
                      + " `).*",
                  "");
      throw new BadInputException(
          file + " is not valid JSON" + place + ": " + cause + ". Correct it there.");
    }
  }

  public boolean has(String name) {
    return node.has(name);
  }

  public Optional<Field> find(String name) {
    require(node.isObject(), "an object");
    return has(name) ? Optional.of(child(name)) : Optional.empty();
  }

  /** The same object in the same place, less one field. */
  public Field without(String name) {
    return new Field(file, path, ((ObjectNode) node).deepCopy().without(name));
  }

  public Field get(String name) {
    require(node.isObject(), "an object");
    Field child = child(name);
    if (!has(name)) {
      throw new BadInputException(
          child.origin()
              + " is missing. Add it; docs/packs.md and docs/custom.md list the fields.");
    }
    return child;
  }

  /** Refuses any other field, which is most likely a misspelling. */
  public Field allowing(String... names) {
    return allowing(List.of(names));
  }

  public Field allowing(List<String> names) {
    for (String name : members().keySet()) {
      if (!names.contains(name)) {
        throw new BadInputException(
            "%s is unknown. Remove it, or use one of %s.",
            child(name).origin(), String.join(", ", names));
      }
    }
    return this;
  }

  public Map<String, Field> members() {
    require(node.isObject(), "an object");
    Map<String, Field> members = new LinkedHashMap<>();
    node.fieldNames().forEachRemaining(name -> members.put(name, child(name)));
    return members;
  }

  public List<Field> items(int min, int max) {
    require(node.isArray(), "a list");
    if (node.size() < min || node.size() > max) {
      throw new BadInputException(
          "%s has %s entries, but must have %s.",
          origin(), node.size(), min == max ? min : min + " to " + max);
    }
    return IntStream.range(0, node.size())
        .mapToObj(i -> new Field(file, path + "[" + i + "]", node.get(i)))
        .toList();
  }

  public String text() {
    require(node.isTextual(), "text in quotes");
    require(!node.textValue().contains("\uFFFD"), "UTF-8 text. Save the file as UTF-8");
    return node.textValue();
  }

  public int integer(int min, int max) {
    boolean whole = node.canConvertToExactIntegral() && node.canConvertToInt();
    require(
        whole && node.intValue() >= min && node.intValue() <= max,
        "a whole number from " + min + " to " + max + (node.isTextual() ? ", without quotes" : ""));
    return node.intValue();
  }

  public boolean bool() {
    require(node.isBoolean(), "true or false, without quotes");
    return node.booleanValue();
  }

  public <E extends Enum<E>> E constant(Class<E> type) {
    return Text.constant(type, text(), origin());
  }

  public String hex(int bytes) {
    return Text.hexBytes(text(), bytes, origin());
  }

  public long hexLong() {
    return HexFormat.fromHexDigitsToLong(hex(Long.BYTES));
  }

  public void require(boolean holds, String wanted) {
    if (!holds) {
      throw invalid(wanted);
    }
  }

  public BenchException invalid(String wanted) {
    return Text.invalid(origin(), node.isTextual() ? node.textValue() : node.toString(), wanted);
  }

  public String origin() {
    return file + ": field " + path;
  }

  private Field child(String name) {
    return new Field(
        file, (path.isEmpty() ? "" : path + ".") + Text.oneLine(name), node.path(name));
  }
}
