package gpubench.pack.recipe;

import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Scope.Variable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one entry point of a kernel is launched.
 *
 * @param origin where it was declared, for messages
 * @param repeat how many times it runs for a batch, with the {@code cleared} buffers zeroed each
 *     time
 * @param compiledIn the variables that its macros hold
 * @param steps the steps of one run, if a run may be cut into several launches between any two
 */
public record Invocation(
    String origin,
    String entry,
    List<Operand> arguments,
    Map<String, Operand> symbols,
    Geometry geometry,
    int repeat,
    List<String> cleared,
    Set<Variable> compiledIn,
    @Nullable Expression steps) {

  /** Describes an entry point of gpubench's own, which all take the number of nonces last. */
  @SafeVarargs
  public static Invocation of(String entry, List<Operand>... leading) {
    List<Operand> arguments = new ArrayList<>();
    for (List<Operand> some : leading) {
      arguments.addAll(some);
    }
    arguments.add(Value.u32("count"));
    return new Invocation(
        "docs/packs.md", entry, arguments, Map.of(), Geometry.USUAL, 1, List.of(), Set.of(), null);
  }

  public Invocation on(Expression threadCount) {
    Geometry threads = Geometry.line(threadCount);
    return new Invocation(
        origin, entry, arguments, symbols, threads, repeat, cleared, compiledIn, steps);
  }

  /** Returns it as a kernel that runs that many times, each in that many steps. */
  public Invocation inSteps(int times, Expression stepsEach) {
    return new Invocation(
        origin, entry, arguments, symbols, geometry, times, cleared, compiledIn, stepsEach);
  }

  /** Returns the entry's name without any template arguments. */
  public String plainEntry() {
    return entry.replaceFirst("\\s*<.*", "");
  }

  /** Names the extra kernel that makes the compiler instantiate an entry that is a template. */
  public Optional<String> instanceMarker() {
    return entry.contains("<") ? Optional.of("gpubench_instance") : Optional.empty();
  }

  /** Returns the fewest nonces that are both whole warps and whole groups. */
  public static int wholeWarps(int noncesPerGroup) {
    return noncesPerGroup * Math.max(1, Reference.WARP / Integer.lowestOneBit(noncesPerGroup));
  }

  public Stream<Operand> operands() {
    return Stream.concat(arguments.stream(), symbols.values().stream());
  }

  public Set<String> buffers() {
    Set<String> names = new LinkedHashSet<>();
    for (Operand operand : operands().toList()) {
      if (operand instanceof Operand.Buffer buffer) {
        names.add(buffer.name());
      } else if (operand instanceof Operand.Contents contents) {
        names.add(contents.name());
      }
    }
    return names;
  }

  /** Names each buffer that one of the kernels takes or clears. */
  public static List<String> buffersOf(List<Invocation> kernels) {
    Set<String> names = new LinkedHashSet<>();
    for (Invocation kernel : kernels) {
      names.addAll(kernel.buffers());
      names.addAll(kernel.cleared());
    }
    return List.copyOf(names);
  }

  /** Returns the variables of its own arguments, without those that its buffers depend on. */
  public Stream<Variable> variables() {
    Set<Variable> used = new HashSet<>(compiledIn);
    geometry.offset().forEach(axis -> used.addAll(axis.variables()));
    for (Operand operand : operands().toList()) {
      if (operand instanceof Value value) {
        used.addAll(value.variables());
      }
    }
    return used.stream();
  }
}
