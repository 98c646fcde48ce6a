package gpubench.pack.recipe;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one entry point is launched. {@code origin} is where that was written. It runs {@code repeat}
 * times, each after the {@code cleared} buffers have been zeroed, and its macros hold the variables
 * that are {@code compiledIn}. One with {@code steps} can stop after any of them, so each of its
 * runs may take several launches.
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
  public static Invocation of(String entry, Stream<? extends Operand> leading) {
    return new Invocation(
        "docs/packs.md",
        entry,
        Stream.<Operand>concat(leading, Stream.of(Value.u32("count"))).toList(),
        Map.of(),
        Geometry.USUAL,
        1,
        List.of(),
        Set.of(),
        null);
  }

  public Invocation on(Geometry threads) {
    return new Invocation(
        origin, entry, arguments, symbols, threads, repeat, cleared, compiledIn, steps);
  }

  /** Returns it as a kernel that takes those steps, that many times over. */
  public Invocation inSteps(int times, Expression stepsEach) {
    return new Invocation(
        origin, entry, arguments, symbols, geometry, times, cleared, compiledIn, stepsEach);
  }

  public static Invocation of(String entry, List<List<Operand>> leading) {
    return of(entry, leading.stream().flatMap(List::stream));
  }

  /** Returns the entry's name without any template arguments. */
  public String plainEntry() {
    return entry.replaceFirst("\\s*<.*", "");
  }

  /**
   * Returns the name of the kernel that makes the compiler build and name a template's instance.
   */
  public Optional<String> instanceMarker() {
    return Optional.of("gpubench_instance").filter(_ -> entry.contains("<"));
  }

  /** The least number of nonces that is both whole warps and whole groups. */
  public static int wholeWarps(int noncesPerGroup) {
    return noncesPerGroup * Math.max(1, Reference.WARP / Integer.lowestOneBit(noncesPerGroup));
  }

  public Stream<Operand> operands() {
    return Stream.concat(arguments.stream(), symbols.values().stream());
  }

  public Set<String> buffers() {
    return operands()
        .flatMap(
            operand ->
                switch (operand) {
                  case Operand.Buffer buffer -> Stream.of(buffer.name());
                  case Operand.Contents contents -> Stream.of(contents.name());
                  default -> Stream.<String>empty();
                })
        .collect(Collectors.toCollection(LinkedHashSet::new));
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
    return Stream.concat(
        Stream.concat(geometry.variables(), compiledIn.stream()),
        operands()
            .flatMap(
                operand ->
                    operand instanceof Value value ? value.variables().stream() : Stream.empty()));
  }
}
