package gpubench.pack.recipe;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Bytes that the host works out for a launch. */
public sealed interface Value extends Operand {
  int length();

  Set<Variable> variables();

  byte[] bytes(Scope scope);

  /** Fails where a number is too large for its bytes. */
  default void requireFits(Scope scope) {
    bytes(scope);
  }

  static Value u32(String expression) {
    return new Numeric(Expression.of(expression), Integer.BYTES, Order.LITTLE);
  }

  static Value u64(String expression) {
    return new Numeric(Expression.of(expression), Long.BYTES, Order.LITTLE);
  }

  /**
   * Returns a divisor and its reciprocal. A binary with them compiled in could be gated at only one
   * size.
   */
  static List<Operand> modulus(String divisor) {
    return List.of(u32(divisor), u32("0xffffffff / (" + divisor + ")"));
  }

  /** An unsigned number. */
  record Numeric(Expression expression, int length, Order order) implements Value {
    @Override
    public Set<Variable> variables() {
      return expression.variables();
    }

    @Override
    public byte[] bytes(Scope scope) {
      BigInteger number = expression.value(scope, Byte.SIZE * length);
      byte[] bytes = new byte[length];
      for (int i = 0; i < length; i++) {
        bytes[length - 1 - i] = number.shiftRight(Byte.SIZE * i).byteValue();
      }
      return order.arrange(bytes);
    }
  }

  /** A stretch of the header. */
  record Header(int from, int length, Order order) implements Value {
    @Override
    public Set<Variable> variables() {
      return Set.of(Variable.HEADER);
    }

    @Override
    public byte[] bytes(Scope scope) {
      return order.arrange(HexFormat.of().parseHex(scope.header(), 2 * from, 2 * (from + length)));
    }
  }

  /** The same at every launch. */
  record Literal(String hex, Order order) implements Value {
    @Override
    public int length() {
      return hex.length() / 2;
    }

    @Override
    public Set<Variable> variables() {
      return Set.of();
    }

    @Override
    public byte[] bytes(Scope scope) {
      return order.arrange(HexFormat.of().parseHex(hex));
    }
  }

  /** Values end to end, with no padding. */
  record Joined(List<Value> pieces, Order order) implements Value {
    @Override
    public int length() {
      return pieces.stream().mapToInt(Value::length).sum();
    }

    @Override
    public Set<Variable> variables() {
      return pieces.stream()
          .flatMap(piece -> piece.variables().stream())
          .collect(Collectors.toSet());
    }

    @Override
    public byte[] bytes(Scope scope) {
      ByteBuffer joined = ByteBuffer.allocate(length());
      pieces.forEach(piece -> joined.put(piece.bytes(scope)));
      return order.arrange(joined.array());
    }
  }
}
