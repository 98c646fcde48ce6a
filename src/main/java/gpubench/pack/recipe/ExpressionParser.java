package gpubench.pack.recipe;

import gpubench.pack.recipe.Scope.Variable;
import gpubench.stats.Primes;
import gpubench.system.error.BadInputException;
import gpubench.text.Text;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses numbers, names, brackets, C's binary operators, and the functions round_up and prime. */
final class ExpressionParser {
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

  ExpressionParser(String origin, String text, Map<String, Expression> names) {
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
      List<String> choices = Stream.concat(Stream.of("numbers"), names.keySet().stream()).toList();
      throw new BadInputException(
          "%s uses '%s', which has no value there. Use %s.",
          origin, token, String.join(", ", choices));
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
