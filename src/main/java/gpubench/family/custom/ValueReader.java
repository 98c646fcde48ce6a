package gpubench.family.custom;

import static java.util.Objects.requireNonNull;

import gpubench.pack.Field;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import java.math.BigInteger;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the numbers, expressions and kernel arguments of a manifest. Which names an expression may
 * use depends on where it stands, so each place has its own reader, made by {@link #with} from one
 * that knows fewer names.
 */
record ValueReader(Map<String, Expression> names, int headerBytes, int targetBytes) {
  static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]*)\\}");

  private static final int MAX_BYTES = 1 << 16;
  private static final List<String> KINDS = List.of("bool", "u32", "u64", "zeros", "bytes");
  private static final Pattern CONTENTS = Pattern.compile("(\\w+)\\[(\\d{1,4}):(\\d{1,4})\\]");
  private static final Pattern HEADER = Pattern.compile("header(?:\\[(\\d{1,4}):(\\d{1,4})\\])?");

  static ValueReader ofParameters(Map<String, Long> parameters) {
    Map<String, Expression> names = new TreeMap<>();
    parameters.forEach((name, value) -> names.put(name, Expression.of(value)));
    return new ValueReader(names, 0, 0);
  }

  ValueReader withLengths(int header, int target) {
    return new ValueReader(names, header, target);
  }

  /** Returns a reader that also knows those variables. */
  ValueReader with(Variable... variables) {
    Map<String, Expression> more = new TreeMap<>(names);
    more.putAll(Expression.names(Set.of(variables)));
    return new ValueReader(more, headerBytes, targetBytes);
  }

  /** Returns a reader in which the variable always has that value. */
  ValueReader withFixed(Variable variable, int value) {
    Map<String, Expression> more = new TreeMap<>(names);
    more.put(variable.identifier(), Expression.of(value));
    return new ValueReader(more, headerBytes, targetBytes);
  }

  /** Returns a reader that also knows "NAME.bytes" for each buffer whose size is defined here. */
  ValueReader withSizesOf(Collection<Storage> buffers) {
    boolean inAHashKernel = names.containsKey(Variable.NONCES_PER_THREAD.identifier());
    boolean inThePartialKernel = names.containsKey(Variable.STORED_PPM.identifier());
    Map<String, Expression> more = new TreeMap<>(names);
    for (Storage buffer : buffers) {
      if ((inAHashKernel || !buffer.followsTheBatch())
          && (inThePartialKernel || !buffer.isStoredPart())) {
        more.put(buffer.name() + ".bytes", buffer.bytes());
      }
    }
    return new ValueReader(more, headerBytes, targetBytes);
  }

  Expression expression(Field field) {
    String text = field.node().isTextual() ? field.node().asText() : field.digits();
    if (text == null) {
      throw field.invalid("a whole number, or an expression in quotes");
    }
    return Expression.parse(field.origin(), text, names);
  }

  /** Returns the size that a buffer needs, or its optional field "bytes" if that is larger. */
  Expression enlarged(Expression needed, Field buffer) {
    return buffer.has("bytes") ? expression(buffer.get("bytes")).atLeast(needed) : needed;
  }

  /** Reads one expression, or one for each of up to three axes. */
  List<Expression> axes(Field field) {
    return field.oneOrMore(3).stream().map(this::expression).toList();
  }

  /** Reads a number, or an expression with no variables. */
  int number(Field field, int min, int max) {
    return field.node().isTextual()
        ? (int) expression(field).between(Scope.of(""), min, max)
        : field.integer(min, max);
  }

  /** Reads an unsigned number of that many bits, or an expression with no variables. */
  BigInteger unsigned(Field field, int bits) {
    return expression(field).value(Scope.of(""), bits);
  }

  /** Reads text, and replaces each ${expression}, which has no variables, by its value. */
  String expand(Field field) {
    return template(field.origin(), field.text(), new HashSet<>()).apply(Scope.of(""));
  }

  /** Parses each ${expression} of a text, and adds their variables to {@code used}. */
  Function<Scope, String> template(String origin, String text, Set<Variable> used) {
    Map<String, Function<Scope, BigInteger>> parsed = new HashMap<>();
    for (Matcher found = PLACEHOLDER.matcher(text); found.find(); ) {
      Expression expression = Expression.parse(origin, found.group(1), names);
      parsed.put(found.group(), expression.function());
      used.addAll(expression.variables());
    }
    return scope ->
        PLACEHOLDER
            .matcher(text)
            .replaceAll(found -> requireNonNull(parsed.get(found.group())).apply(scope).toString());
  }

  /** Reads a kernel argument or a symbol's value. {@code buffers} are those that it may name. */
  Operand operand(Field field, Collection<String> buffers) {
    if (field.has("contents")) {
      return contents(field.allowing("contents").get("contents"), buffers);
    }
    if (field.has("local")) {
      return new Operand.Local(expression(field.allowing("local").get("local")));
    }
    if (!field.has("buffer")) {
      return value(field);
    }
    return Operand.buffer(bufferName(field.allowing("buffer").get("buffer"), buffers));
  }

  private Operand contents(Field field, Collection<String> buffers) {
    Matcher part = CONTENTS.matcher(field.text().replaceAll("\\s", ""));
    field.require(
        part.matches() && buffers.contains(part.group(1)),
        "part of a buffer that is usable there, such as midstate[0:16]");
    int from = Integer.parseInt(part.group(2));
    int to = Integer.parseInt(part.group(3));
    field.require(from < to && (from | to) % Integer.BYTES == 0, "whole 32-bit words");
    return new Operand.Contents(part.group(1), from, to - from);
  }

  static String bufferName(Field name, Collection<String> buffers) {
    name.require(
        buffers.contains(name.text()),
        buffers.isEmpty()
            ? "left out, since no buffer is usable there"
            : "one of the buffers that are usable there: " + String.join(", ", buffers));
    return name.text();
  }

  /** Reads bytes that the host computes for each launch. */
  Value value(Field field) {
    field.require(field.node().isObject(), "an object such as {\"u32\": \"count\"}");
    field.allowing("bool", "u32", "u64", "zeros", "bytes", "buffer", "order");
    List<String> kinds = KINDS.stream().filter(field::has).toList();
    field.require(
        kinds.size() == 1 && !field.has("buffer"),
        "an object with one of " + String.join(", ", KINDS));
    Field content = field.get(kinds.getFirst());
    Order order = field.get("order", field.has("bytes") ? "big" : "little").constant(Order.class);
    Value value =
        switch (kinds.getFirst()) {
          case "bool" -> new Value.Literal(content.bool() ? "01" : "00", order);
          case "u32" -> new Value.Numeric(expression(content), Integer.BYTES, order);
          case "u64" -> new Value.Numeric(expression(content), Long.BYTES, order);
          case "zeros" -> new Value.Literal("00".repeat(constant(content, MAX_BYTES)), order);
          default -> bytes(content, order);
        };
    content.require(
        value.length() > 0 && value.length() <= MAX_BYTES, "1 to " + MAX_BYTES + " bytes long");
    content.require(
        order != Order.WORDS || value.length() % Integer.BYTES == 0,
        "a multiple of 4 bytes long to have the order words");
    return value;
  }

  /** Reads a length, which must be the same at every launch. */
  private int constant(Field length, int max) {
    length.require(
        expression(length).variables().isEmpty(),
        "made of numbers and the pack's parameters alone");
    return number(length, 1, max);
  }

  private Value bytes(Field field, Order order) {
    if (field.node().isArray()) {
      List<Value> pieces = field.items(1, Field.MAX_ENTRIES).stream().map(this::value).toList();
      return new Value.Joined(pieces, order);
    }
    String text = field.text().replaceAll("\\s", "");
    if (text.startsWith(Variable.TARGET.identifier())) {
      return new Value.Numeric(expression(field), targetBytes, order);
    }
    Matcher header = HEADER.matcher(text);
    if (header.matches()) {
      int from = header.group(1) == null ? 0 : Integer.parseInt(header.group(1));
      int to = header.group(2) == null ? headerBytes : Integer.parseInt(header.group(2));
      field.require(
          from < to && to <= headerBytes,
          "within the " + headerBytes + " bytes of the vectors' header");
      return new Value.Header(from, to - from, order);
    }
    String hex = text.replaceFirst("(?i)^0x", "");
    field.require(
        hex.length() % 2 == 0 && hex.chars().allMatch(HexFormat::isHexDigit),
        "hex bytes, header, header[from:to], target, or a list of values");
    return new Value.Literal(hex, order);
  }
}
