package gpubench.child;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.bench.Bench;
import gpubench.compiler.Recompiler;
import gpubench.worker.Worker;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One line to the child: a method of one of the {@link #SERVICES}, by its name, which no two share.
 */
record Call(String method, List<JsonNode> arguments) {
  /** Each interface, and how a bench gives it. */
  static final Map<Class<?>, Function<Bench, Object>> SERVICES =
      Map.of(
          Bench.class,
          bench -> bench,
          Worker.class,
          Bench::worker,
          Recompiler.class,
          Bench::recompiler);
}
