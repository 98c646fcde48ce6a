package gpubench.pack.recipe;

import gpubench.pack.recipe.Scope.Variable;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How the threads of a launch are laid out. Each list has an entry for each axis.
 *
 * @param threads the threads of the whole launch
 * @param group the threads of one group
 * @param offset the number of the first thread
 */
public record Geometry(
    List<Expression> threads,
    List<Expression> group,
    List<Expression> offset,
    @Nullable Expression sharedBytes) {
  public static final Geometry USUAL =
      line(Expression.of("round_up(count, nonces_per_thread) / nonces_per_thread"));

  private static final int MOST_IN_A_GROUP = 1024;

  // This count has so many divisors that any division in an expression comes out even.
  private static final Expression MANY = Expression.of("720720 * 1024 * nonces_per_thread");

  /** Returns that many threads along one axis, in the shape's groups. */
  public static Geometry line(Expression threads) {
    return new Geometry(
        List.of(threads), List.of(Expression.of("group_size")), List.of(Expression.of(0)), null);
  }

  /** Returns the threads of a group along each axis. The scope has the shape's settings. */
  public List<Long> groupSizes(Scope shape) {
    return group.stream().map(axis -> axis.between(shape, 1, MOST_IN_A_GROUP)).toList();
  }

  /** Returns the scope in which {@code group_size} is this kernel's own. */
  public Scope within(Scope shape) {
    return shape.with(Variable.GROUP_SIZE, groupThreads(shape));
  }

  /** Returns the threads in one group. */
  public long groupThreads(Scope shape) {
    return groupSizes(shape).stream().reduce(1L, Math::multiplyExact);
  }

  /** Returns the groups along each axis that cover the threads for that many nonces or items. */
  public List<Long> groups(Scope shape, int count) {
    List<Long> sizes = groupSizes(shape);
    Scope scope = within(shape).with(Variable.COUNT, count);
    return IntStream.range(0, threads.size())
        .mapToObj(axis -> Math.max(1, Math.ceilDiv(threads.get(axis).size(scope), sizes.get(axis))))
        .toList();
  }

  /** Returns the least count that makes whole groups, from how the threads grow with the count. */
  public BigInteger unit(Scope shape) {
    BigInteger many = BigInteger.valueOf(MANY.size(shape));
    BigInteger unit = BigInteger.ONE;
    for (int axis = 0; axis < threads.size(); axis++) {
      Function<Scope, BigInteger> total = threads.get(axis).function();
      BigInteger forMany = total.apply(within(shape).with(Variable.COUNT, many));
      BigInteger forTwice = total.apply(within(shape).with(Variable.COUNT, many.add(many)));
      BigInteger whole = many.multiply(BigInteger.valueOf(groupSizes(shape).get(axis)));
      unit = leastCommonMultiple(unit, whole.divide(whole.gcd(forTwice.subtract(forMany))));
    }
    return unit;
  }

  static BigInteger leastCommonMultiple(BigInteger a, BigInteger b) {
    return a.multiply(b).divide(a.gcd(b));
  }
}
