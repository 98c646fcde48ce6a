package gpubench.pack;

import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The series of programs of a hash whose program changes over time, such as KawPow with its
 * periods. Each program is a whole pack that differs from the first in its generated source and its
 * vectors.
 */
public final class Programs {
  // A name has at most 100 characters, and a later program adds "+N" to it.
  private static final int NAME_ROOM = 90;

  /**
   * One program. {@code changed} has the parameters that differ from the first program's, and
   * {@code generateMs} is how long its source took to generate.
   */
  public record Drawn(Pack pack, Map<String, String> changed, double generateMs) {
    /** Lists the changed parameters, such as "block 3". */
    public String parameters() {
      return changed.entrySet().stream()
          .map(parameter -> parameter.getKey() + " " + Text.oneLine(parameter.getValue()))
          .collect(Collectors.joining(", "));
    }
  }

  private final Pack first;
  private @Nullable Reference firstReference;

  public Programs(Pack first) {
    this.first = first;
  }

  /** Returns how many programs there are, including the first. */
  public int count() {
    if (first.spec().commands().containsKey(PackSpec.GENERATOR)) {
      // Without that parameter, the generator only derives source from the other parameters.
      return Revision.valueOf(first, PackSpec.PROGRAM).isPresent() ? Integer.MAX_VALUE : 1;
    }
    // If the user's pack no longer uses a generated file, a new program would change nothing.
    return first.spec().algorithm() instanceof BuiltInAlgorithm algorithm
            && first.guarantees(Guarantee.SEPARATE_DATASET)
            && first.snapshot().texts().keySet().containsAll(algorithm.generatedSource().keySet())
        ? algorithm.programs()
        : 1;
  }

  /** Returns the program that many places after the first, from 1 to {@link #count} - 1. */
  public Drawn after(int places) {
    Revision draft = new Revision(first, this::reference);
    Map<String, String> changed;
    if (first.spec().algorithm() instanceof BuiltInAlgorithm algorithm
        && !first.spec().commands().containsKey(PackSpec.GENERATOR)) {
      changed = algorithm.programAfter(places);
    } else {
      long number = draft.json().path("parameters").path(PackSpec.PROGRAM).asLong();
      changed = Map.of(PackSpec.PROGRAM, String.valueOf(number + places));
    }
    String stem = first.name().length() <= NAME_ROOM ? first.name() : "program";
    draft.json().put("name", stem + "+" + places);
    Map<String, Setting> values = new LinkedHashMap<>();
    changed.forEach((name, value) -> values.put(name, new Setting(name, value)));
    Pack pack = draft.apply(values);
    return new Drawn(pack, changed, draft.generateMs);
  }

  /** Returns the CPU reference for one of the programs. Built-in references share a cache table. */
  public synchronized Reference reference(Algorithm algorithm) {
    if (!(algorithm instanceof BuiltInAlgorithm)) {
      return algorithm.newReference();
    }
    if (firstReference == null) {
      firstReference = first.algorithm().orElseThrow().newReference();
    }
    return algorithm.referenceBeside(firstReference);
  }
}
