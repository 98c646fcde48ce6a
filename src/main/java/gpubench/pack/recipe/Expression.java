package gpubench.pack.recipe;

import gpubench.pack.recipe.Scope.Variable;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * A formula for a size or a kernel argument, such as {@code "round_up(count, 64) * 32"}. It
 * computes exactly, with whole numbers of any length. {@code origin} says where it was written, for
 * messages.
 */
public record Expression(
    String origin, String text, Set<Variable> variables, Function<Scope, BigInteger> function) {
  public static final int SIZE_BITS = 48;

  public static Expression of(long number) {
    return new Expression(
        "a constant", String.valueOf(number), Set.of(), _ -> BigInteger.valueOf(number));
  }

  /** Parses one of gpubench's own expressions, which may use every variable. */
  public static Expression of(String text) {
    return of(text, Map.of());
  }

  /** Parses an expression that also uses these macros of a shape, which have these defaults. */
  public static Expression of(String text, Map<String, Integer> macros) {
    Map<String, Expression> names = names(EnumSet.allOf(Variable.class));
    for (var macro : macros.entrySet()) {
      Function<Scope, BigInteger> value =
          scope ->
              BigInteger.valueOf(scope.macros().getOrDefault(macro.getKey(), macro.getValue()));
      names.put(macro.getKey(), new Expression("a macro", macro.getKey(), Set.of(), value));
    }
    return parse("a kernel argument", text, names);
  }

  public static Expression parse(String origin, String text, Map<String, Expression> names) {
    return new ExpressionParser(origin, text, names).whole();
  }

  /** Returns the variables by their names, for {@link #parse}. */
  public static Map<String, Expression> names(Set<Variable> variables) {
    Map<String, Expression> names = new TreeMap<>();
    for (Variable each : variables) {
      if (each != Variable.HEADER) {
        String name = each.identifier();
        names.put(name, new Expression("a variable", name, Set.of(each), scope -> scope.get(each)));
      }
    }
    return names;
  }

  public Expression atLeast(Expression other) {
    return joined(other, BigInteger::max);
  }

  public Expression times(Expression other) {
    return joined(other, BigInteger::multiply);
  }

  private Expression joined(Expression other, BinaryOperator<BigInteger> operator) {
    Set<Variable> both = new HashSet<>(variables);
    both.addAll(other.variables);
    return new Expression(
        origin,
        text,
        both,
        scope -> operator.apply(function.apply(scope), other.function.apply(scope)));
  }

  /** Evaluates it, and fails unless the value is an unsigned number of at most that many bits. */
  public BigInteger value(Scope scope, int bits) {
    BigInteger value = function.apply(scope);
    if (value.signum() < 0 || value.bitLength() > bits) {
      boolean isALongNonce =
          variables.contains(Variable.NONCE)
              && bits == Integer.SIZE
              && value.bitLength() >= Long.SIZE;
      String hint = isALongNonce ? " For a kernel with 32-bit nonces, set nonce_bits to 32." : "";
      throw new BadInputException(
          "%s is '%s' and comes to %s, but must be from 0 to 2^%s - 1.%s",
          origin, Text.oneLine(text), value + where(scope), bits, hint);
    }
    return value;
  }

  /** Fails where {@link #value} would. */
  public void requireFits(Scope scope, int bits) {
    value(scope, bits);
  }

  public long between(Scope scope, long min, long max) {
    BigInteger value = function.apply(scope);
    if (value.compareTo(BigInteger.valueOf(min)) < 0
        || value.compareTo(BigInteger.valueOf(max)) > 0) {
      throw new BadInputException(
          "%s is '%s' and comes to %s, but must be from %s to %s.",
          origin, Text.oneLine(text), value + where(scope), min, max);
    }
    return value.longValue();
  }

  /** Lists the values of its variables, since the user cannot see them in the manifest. */
  private String where(Scope scope) {
    StringJoiner values = new StringJoiner(" and ", " when ", "").setEmptyValue("");
    new TreeSet<>(variables)
        .forEach(each -> values.add(each.identifier() + " is " + scope.get(each)));
    return values.toString();
  }

  /** Evaluates a size or a count. */
  public long size(Scope scope) {
    return value(scope, SIZE_BITS).longValue();
  }
}
