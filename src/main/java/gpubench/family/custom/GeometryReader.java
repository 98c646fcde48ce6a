package gpubench.family.custom;

import gpubench.pack.Field;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Geometry;
import gpubench.pack.recipe.Variable;
import java.util.List;
import java.util.stream.Stream;

/** Reads how a kernel's threads are laid out. */
record GeometryReader(LaneFields fields, ValueReader constants) {
  private static final int AXES = 3;
  private static final int MOST_THREADS_PER_NONCE = 1 << 20;

  /** {@code values} knows every name that the kernel's arguments may use. */
  Geometry ofAHash(Field kernel, ValueReader values) {
    kernel.require(
        !kernel.has("threads") || !kernel.has("threads_per_nonce"),
        "a kernel with threads or threads_per_nonce, not both");
    int each =
        kernel
            .find("threads_per_nonce")
            .or(() -> fields.find("threads_per_nonce"))
            .map(field -> constants.number(field, 1, MOST_THREADS_PER_NONCE))
            .orElse(1);
    return read(
        kernel,
        Expression.of(Geometry.USUAL.threads().getFirst().text() + " * " + each),
        constants.with(Variable.GROUP_SIZE, Variable.NONCES_PER_THREAD),
        values);
  }

  Geometry ofASetup(Field kernel, ValueReader values) {
    return read(kernel, Expression.of("count"), constants.with(Variable.GROUP_SIZE), values);
  }

  private Geometry read(
      Field kernel, Expression usualThreads, ValueReader settings, ValueReader values) {
    List<Expression> threads = axes(kernel, "threads", settings.with(Variable.COUNT), usualThreads);
    Expression lanesGroup =
        Expression.parse(
            (kernel.has("group_size") ? kernel : fields.get("group_size")).origin(),
            "group_size",
            settings.names());
    List<Expression> group =
        axes(
            kernel,
            "group_size",
            fields.find("group_size").isPresent() ? settings : constants,
            lanesGroup);
    List<Expression> offset = axes(kernel, "global_offset", values, Expression.of(0));
    for (String name : List.of("group_size", "global_offset")) {
      kernel
          .find(name)
          .ifPresent(
              field ->
                  field.require(
                      !field.node().isArray() || field.node().size() <= threads.size(),
                      "a list no longer than that in threads"));
    }
    return new Geometry(
        threads,
        padded(group, threads.size(), 1),
        padded(offset, threads.size(), 0),
        kernel.find("shared_bytes").map(values::expression).orElse(null));
  }

  private static List<Expression> axes(
      Field kernel, String name, ValueReader values, Expression usual) {
    return kernel
        .find(name)
        .map(
            field ->
                (field.node().isArray() ? field.items(1, AXES) : List.of(field))
                    .stream().map(values::expression).toList())
        .orElse(List.of(usual));
  }

  private static List<Expression> padded(List<Expression> axes, int length, int filler) {
    return Stream.concat(axes.stream(), Stream.generate(() -> Expression.of(filler)))
        .limit(length)
        .toList();
  }
}
