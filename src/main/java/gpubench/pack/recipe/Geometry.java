package gpubench.pack.recipe;

import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a launch's threads are laid out: in all, in a group, and from where they are numbered. The
 * three lists have an entry for each axis.
 */
public record Geometry(
    List<Expression> threads,
    List<Expression> group,
    List<Expression> offset,
    @Nullable Expression sharedBytes) {
  public static final Geometry USUAL =
      line(Expression.of("round_up(count, nonces_per_thread) / nonces_per_thread"));

  private static final int MOST_IN_A_GROUP = 1024;

  // It has so many divisors that the divisions in an expression come out even.
  private static final Expression MANY = Expression.of("720720 * 1024 * nonces_per_thread");

  /** Returns that many threads along one axis, in the shape's groups. */
  public static Geometry line(Expression threads) {
    return new Geometry(
        List.of(threads), List.of(Expression.of("group_size")), List.of(Expression.of(0)), null);
  }

  /** Takes a scope with the shape's settings. */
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

  /** Returns the least count that makes whole groups. */
  public BigInteger unit(Scope shape) {
    BigInteger many = BigInteger.valueOf(MANY.size(shape));
    BigInteger unit = BigInteger.ONE;
    for (int axis = 0; axis < threads.size(); axis++) {
      Function<Scope, BigInteger> total = threads.get(axis).function();
      BigInteger more =
          total
              .apply(within(shape).with(Variable.COUNT, many.add(many)))
              .subtract(total.apply(within(shape).with(Variable.COUNT, many)));
      BigInteger whole = many.multiply(BigInteger.valueOf(groupSizes(shape).get(axis)));
      unit = leastCommonMultiple(unit, whole.divide(whole.gcd(more)));
    }
    return unit;
  }

  Stream<Variable> variables() {
    return offset.stream().flatMap(axis -> axis.variables().stream());
  }

  static BigInteger leastCommonMultiple(BigInteger a, BigInteger b) {
    return a.multiply(b).divide(a.gcd(b));
  }
}
