package gpubench.pack.recipe;

import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Exact arithmetic on whole numbers. {@code origin} is where it was written. */
public record Expression(
    String origin, String text, Set<Variable> variables, Function<Scope, BigInteger> function) {
  public static final int SIZE_BITS = 48;

  public static Expression of(long number) {
    return new Expression(
        "a constant", String.valueOf(number), Set.of(), _ -> BigInteger.valueOf(number));
  }

  /** Parses one of gpubench's own expressions, which may use every variable. */
  public static Expression of(String text) {
    return parse("a kernel argument", text, names(EnumSet.allOf(Variable.class)));
  }

  /** Parses one that also uses macros of the shape, each with its value where a shape lacks it. */
  public static Expression of(String text, Map<String, Integer> macros) {
    Map<String, Expression> names = names(EnumSet.allOf(Variable.class));
    macros.forEach(
        (macro, usual) ->
            names.put(
                macro,
                new Expression(
                    "a macro",
                    macro,
                    Set.of(),
                    scope -> BigInteger.valueOf(scope.macros().getOrDefault(macro, usual)))));
    return parse("a kernel argument", text, names);
  }

  public static Expression parse(String origin, String text, Map<String, Expression> names) {
    return new ExpressionParser(origin, text, names).whole();
  }

  /** The variables by their names, for {@link #parse}. */
  public static Map<String, Expression> names(Set<Variable> variables) {
    Map<String, Expression> names = new TreeMap<>();
    variables.stream()
        .filter(variable -> variable != Variable.HEADER)
        .forEach(
            variable ->
                names.put(
                    variable.identifier(),
                    new Expression(
                        "a variable",
                        variable.identifier(),
                        Set.of(variable),
                        scope -> scope.get(variable))));
    return names;
  }

  public Expression atLeast(Expression other) {
    return joined(other, BigInteger::max);
  }

  Expression times(Expression other) {
    return joined(other, BigInteger::multiply);
  }

  private Expression joined(Expression other, BinaryOperator<BigInteger> operator) {
    return new Expression(
        origin,
        text,
        Stream.concat(variables.stream(), other.variables.stream()).collect(Collectors.toSet()),
        scope -> operator.apply(function.apply(scope), other.function.apply(scope)));
  }

  /** Fails unless the value is an unsigned number of at most that many bits. */
  public BigInteger value(Scope scope, int bits) {
    BigInteger value = function.apply(scope);
    if (value.signum() < 0 || value.bitLength() > bits) {
      String hint =
          !variables.contains(Variable.NONCE)
                  || bits != Integer.SIZE
                  || value.bitLength() < Long.SIZE
              ? ""
              : " For a kernel with 32-bit nonces, set nonce_bits to 32.";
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

  /** Gives the values that gpubench chose, since the user cannot see them in the manifest. */
  private String where(Scope scope) {
    return variables.isEmpty()
        ? ""
        : variables.stream()
            .sorted()
            .map(variable -> variable.identifier() + " is " + scope.get(variable))
            .collect(Collectors.joining(" and ", " when ", ""));
  }

  /** Evaluates a size or a count. */
  public long size(Scope scope) {
    return value(scope, SIZE_BITS).longValue();
  }
}
