package gpubench.pack;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.errorprone.annotations.FormatMethod;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A place in a JSON file that a user may have edited, with the value that stands there. Each
 * accessor checks the value, and its error names the file, the field, what was found and what is
 * wanted:
 *
 * <pre>{@code
 * manifest.get("found").get("stride", 4).integer(4, 4096);
 * // mine/pack.json: field found.stride is '0', but must be a whole number from 4 to 4096.
 * }</pre>
 *
 * @param inherited the object that supplies the fields which this object lacks, if any
 */
public record Field(String file, String path, JsonNode node, @Nullable Field inherited) {
  /** The most entries of any list in a manifest. */
  public static final int MAX_ENTRIES = 256;

  // Jackson ends some messages with remarks on its own settings, which would not help the user.
  private static final String PARSER_REMARK =
      "( \\((start marker|for |bound as|not recognized|consider enabling)|: enable `).*";

  public Field(String file, String path, JsonNode node) {
    this(file, path, node, null);
  }

  /** Parses a file that must hold an object. {@code file} is its name in errors. */
  public static Field root(String file, String text) {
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
      String cause = Text.oneLine(e.getOriginalMessage()).replaceFirst(PARSER_REMARK, "");
      throw new BadInputException(
          "%s is not valid JSON%s: %s. Correct it there.", file, place, cause);
    }
  }

  /** Returns this object, with the fields of {@code shared} wherever it has none of its own. */
  public Field inheriting(Field shared) {
    return new Field(file, path, node, shared);
  }

  /** Returns another value in the same place. */
  public Field withValue(JsonNode value) {
    return new Field(file, path, value);
  }

  /** Returns this object without one of its fields. */
  public Field without(String name) {
    return withValue(((ObjectNode) node).deepCopy().without(name));
  }

  public boolean has(String name) {
    return node.has(name) || (inherited != null && inherited.has(name));
  }

  public Optional<Field> find(String name) {
    Field child = child(name);
    return has(name) ? Optional.of(child) : Optional.empty();
  }

  /** Returns a field that must be there. */
  public Field get(String name) {
    if (!has(name)) {
      throw child(name)
          .error("is missing. Add it; docs/packs.md and docs/custom.md list the fields.");
    }
    return child(name);
  }

  /** Returns an optional field, which holds {@code usual} if the file leaves it out. */
  public Field get(String name, long usual) {
    return has(name) ? child(name) : child(name).withValue(LongNode.valueOf(usual));
  }

  public Field get(String name, String usual) {
    return has(name) ? child(name) : child(name).withValue(TextNode.valueOf(usual));
  }

  /** Refuses any other field, which is most likely a misspelling. */
  public Field allowing(String... names) {
    return allowing(List.of(names));
  }

  public Field allowing(Collection<String> names) {
    for (String name : members().keySet()) {
      if (!names.contains(name)) {
        throw child(name)
            .error("is unknown. Remove it, or use one of %s.", String.join(", ", names));
      }
    }
    return this;
  }

  /** Returns this object's own fields, in the file's order. */
  public Map<String, Field> members() {
    require(node.isObject(), "an object");
    Map<String, Field> members = new LinkedHashMap<>();
    node.fieldNames().forEachRemaining(name -> members.put(name, child(name)));
    return members;
  }

  /** Returns the fields of an optional object. */
  public Map<String, Field> membersOf(String name) {
    return find(name).map(Field::members).orElse(Map.of());
  }

  public List<Field> items(int min, int max) {
    require(node.isArray(), "a list");
    if (node.size() < min || node.size() > max) {
      String wanted = min == max ? String.valueOf(min) : min + " to " + max;
      throw error("has %s entries, but must have %s.", node.size(), wanted);
    }
    return IntStream.range(0, node.size())
        .mapToObj(i -> new Field(file, path + "[" + i + "]", node.get(i)))
        .toList();
  }

  /** Returns the entries of an optional list. */
  public List<Field> itemsOf(String name) {
    return has(name) ? child(name).items(0, MAX_ENTRIES) : List.of();
  }

  /** Reads a list, whose brackets may be left out around a single entry. */
  public List<Field> oneOrMore(int max) {
    return node.isArray() ? items(1, max) : List.of(this);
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

  /** Returns the digits of a whole number, even one written as 15.0, or else null. */
  public @Nullable String digits() {
    if (node.isIntegralNumber()) {
      return node.asText();
    }
    // A larger number with a point may have lost digits when it was parsed.
    boolean exact = node.canConvertToExactIntegral() && node.canConvertToInt();
    return exact ? String.valueOf(node.intValue()) : null;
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

  /** Fails with "FIELD is VALUE, but must be WANTED." unless the condition holds. */
  public void require(boolean holds, String wanted) {
    if (!holds) {
      throw invalid(wanted);
    }
  }

  public BenchException invalid(String wanted) {
    return Text.invalid(origin(), node.isTextual() ? node.textValue() : node.toString(), wanted);
  }

  /** Returns an error whose message is the field's name, followed by the rest of the sentence. */
  @FormatMethod
  public BenchException error(String format, Object... values) {
    return new BadInputException(origin() + " " + String.format(format, values));
  }

  public String origin() {
    return file + ": field " + path;
  }

  private Field child(String name) {
    require(node.isObject(), "an object");
    if (!node.has(name) && inherited != null && inherited.has(name)) {
      return inherited.child(name);
    }
    return new Field(
        file, (path.isEmpty() ? "" : path + ".") + Text.oneLine(name), node.path(name));
  }
}
