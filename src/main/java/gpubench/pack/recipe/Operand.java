package gpubench.pack.recipe;

import gpubench.pack.recipe.Scope.Variable;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** What the host passes for one of a kernel's arguments, or stores in one of its symbols. */
public sealed interface Operand {
  /** A buffer by name, or one part of a split one. */
  record Buffer(String name, int part) implements Operand {}

  /** Bytes that set-up kernels have left in a buffer, passed by value. */
  record Contents(String name, int from, int length) implements Operand {}

  /** That many bytes of OpenCL's local memory. */
  record Local(Expression bytes) implements Operand {}

  /** Bytes that the host computes for a launch, and passes by value. */
  sealed interface Value extends Operand {
    int length();

    default Set<Variable> variables() {
      return Set.of();
    }

    byte[] bytes(Scope scope);

    /** Fails if a number is too large for its bytes. */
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
     * Returns a divisor and its reciprocal, for a fast modulo. They are arguments and not macros,
     * so that one binary serves every size.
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

    /** A range of the bytes of the header. */
    record Header(int from, int length, Order order) implements Value {
      @Override
      public Set<Variable> variables() {
        return Set.of(Variable.HEADER);
      }

      @Override
      public byte[] bytes(Scope scope) {
        return order.arrange(
            HexFormat.of().parseHex(scope.header(), 2 * from, 2 * (from + length)));
      }
    }

    /** Bytes that are the same at every launch. */
    record Literal(String hex, Order order) implements Value {
      @Override
      public int length() {
        return hex.length() / 2;
      }

      @Override
      public byte[] bytes(Scope scope) {
        return order.arrange(HexFormat.of().parseHex(hex));
      }
    }

    /** Several values end to end, with no padding. */
    record Joined(List<Value> pieces, Order order) implements Value {
      @Override
      public int length() {
        return pieces.stream().mapToInt(Value::length).sum();
      }

      @Override
      public Set<Variable> variables() {
        Set<Variable> all = new HashSet<>();
        pieces.forEach(piece -> all.addAll(piece.variables()));
        return all;
      }

      @Override
      public byte[] bytes(Scope scope) {
        ByteBuffer joined = ByteBuffer.allocate(length());
        pieces.forEach(piece -> joined.put(piece.bytes(scope)));
        return order.arrange(joined.array());
      }
    }
  }

  static Operand buffer(String name) {
    return new Buffer(name, 0);
  }
}
