package gpubench.pack.recipe;

import gpubench.pack.recipe.Scope.Variable;
import gpubench.stats.Primes;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.regex.Pattern;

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
    return new Parser(origin, text, names).whole();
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
    Function<Scope, BigInteger> result =
        scope -> operator.apply(function.apply(scope), other.function.apply(scope));
    return new Expression(origin, text, both, result);
  }

  /** Evaluates it, and fails unless the value is an unsigned number of at most that many bits. */
  public BigInteger value(Scope scope, int bits) {
    BigInteger value = function.apply(scope);
    if (value.signum() < 0 || value.bitLength() > bits) {
      boolean is64In32Bits = bits == Integer.SIZE && value.bitLength() >= Long.SIZE;
      boolean isALongNonce = is64In32Bits && variables.contains(Variable.NONCE);
      String hint = isALongNonce ? " For a kernel with 32-bit nonces, set nonce_bits to 32." : "";
      throw outOfRange(value, scope, "0 to 2^" + bits + " - 1." + hint);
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
      throw outOfRange(value, scope, min + " to " + max + ".");
    }
    return value.longValue();
  }

  /** The error lists the variables' values, since the user cannot see them in the manifest. */
  private BadInputException outOfRange(BigInteger value, Scope scope, String range) {
    StringJoiner values = new StringJoiner(" and ", " when ", "").setEmptyValue("");
    new TreeSet<>(variables)
        .forEach(each -> values.add(each.identifier() + " is " + scope.get(each)));
    return new BadInputException(
        "%s is '%s' and comes to %s%s, but must be from %s",
        origin, Text.oneLine(text), value, values, range);
  }

  /** Evaluates a size or a count. */
  public long size(Scope scope) {
    return value(scope, SIZE_BITS).longValue();
  }

  /**
   * Parses numbers, names, brackets, C's binary operators, and the functions round_up and prime.
   */
  private static final class Parser {
    private static final int MAX_LENGTH = 300;
    private static final int MAX_SHIFT = 512;
    private static final int MAX_PRIME_BITS = 48;
    private static final Pattern TOKEN = Pattern.compile("[\\w.]+|<<|>>|\\S");
    private static final List<List<String>> OPERATORS_BY_PRECEDENCE =
        List.of(List.of("&"), List.of("<<", ">>"), List.of("+", "-"), List.of("*", "/", "%"));

    private final String origin;
    private final String text;
    private final Map<String, Expression> names;
    private final Queue<String> tokens = new ArrayDeque<>();
    private final Set<Variable> variables = EnumSet.noneOf(Variable.class);

    Parser(String origin, String text, Map<String, Expression> names) {
      this.origin = origin;
      this.text = text;
      this.names = names;
      require(text.length() <= MAX_LENGTH, "at most " + MAX_LENGTH + " characters");
      TOKEN.matcher(text).results().forEach(token -> tokens.add(token.group()));
    }

    Expression whole() {
      Function<Scope, BigInteger> function = operations(0);
      requireWellFormed(tokens.isEmpty());
      return new Expression(origin, text, variables, function);
    }

    private Function<Scope, BigInteger> operations(int precedence) {
      if (precedence == OPERATORS_BY_PRECEDENCE.size()) {
        return operand();
      }
      Function<Scope, BigInteger> result = operations(precedence + 1);
      while (!tokens.isEmpty()
          && OPERATORS_BY_PRECEDENCE.get(precedence).contains(tokens.element())) {
        result = combined(result, tokens.remove(), operations(precedence + 1));
      }
      return result;
    }

    private Function<Scope, BigInteger> operand() {
      requireWellFormed(!tokens.isEmpty());
      String token = tokens.remove();
      if (token.equals("(")) {
        return upTo(")");
      }
      if (token.matches("\\d+|0[xX]\\p{XDigit}+")) {
        BigInteger number =
            token.matches("\\d+") ? new BigInteger(token) : new BigInteger(token.substring(2), 16);
        return _ -> number;
      }
      if (token.equals("round_up")) {
        expect("(");
        return combined(upTo(","), token, upTo(")"));
      }
      if (token.equals("prime")) {
        expect("(");
        return upTo(")").andThen(this::largestPrimeUpTo);
      }
      requireWellFormed(token.matches("[A-Za-z_][\\w.]*"));
      Expression named = names.get(token);
      if (named == null) {
        String known = names.isEmpty() ? "" : ", " + String.join(", ", names.keySet());
        throw new BadInputException(
            "%s uses '%s', which has no value there. Use numbers%s.", origin, token, known);
      }
      variables.addAll(named.variables());
      return named.function();
    }

    private Function<Scope, BigInteger> upTo(String end) {
      Function<Scope, BigInteger> inner = operations(0);
      expect(end);
      return inner;
    }

    private Function<Scope, BigInteger> combined(
        Function<Scope, BigInteger> left, String operator, Function<Scope, BigInteger> right) {
      return scope -> {
        BigInteger a = left.apply(scope);
        BigInteger b = right.apply(scope);
        return switch (operator) {
          case "&" -> a.and(b);
          case "<<" -> a.shiftLeft(shift(b));
          case ">>" -> a.shiftRight(shift(b));
          case "+" -> a.add(b);
          case "-" -> a.subtract(b);
          case "*" -> a.multiply(b);
          case "/" -> a.divide(divisor(b));
          case "%" -> a.mod(divisor(b));
          default -> a.add(a.negate().mod(divisor(b)));
        };
      };
    }

    private BigInteger largestPrimeUpTo(BigInteger limit) {
      boolean inRange = limit.compareTo(BigInteger.TWO) >= 0 && limit.bitLength() <= MAX_PRIME_BITS;
      require(inRange, "the prime of a number from 2 to 2^" + MAX_PRIME_BITS);
      return BigInteger.valueOf(Primes.largestUpTo(limit.longValue()));
    }

    private int shift(BigInteger bits) {
      require(
          bits.signum() >= 0 && bits.compareTo(BigInteger.valueOf(MAX_SHIFT)) <= 0,
          "free of shifts by more than " + MAX_SHIFT);
      return bits.intValue();
    }

    private BigInteger divisor(BigInteger number) {
      require(number.signum() > 0, "free of divisions by zero");
      return number;
    }

    private void expect(String token) {
      requireWellFormed(token.equals(tokens.poll()));
    }

    private void requireWellFormed(boolean holds) {
      require(holds, "a whole number, or an expression such as 'count * 32'");
    }

    private void require(boolean holds, String wanted) {
      if (!holds) {
        throw Text.invalid(origin, text, wanted);
      }
    }
  }
}
