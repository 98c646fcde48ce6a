package gpubench.pack;

import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.Reference;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A pack's later programs, each as a whole pack with the same kernels. */
public final class Programs {
  private static final int NAME_ROOM = 90;

  /**
   * {@code changed} has the parameters that differ, and {@code generateMs} is the time from them to
   * the program's source.
   */
  public record Drawn(Pack pack, Map<String, String> changed, double generateMs) {
    /** As "block 3". */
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

  /** The pack's own included. */
  public int count() {
    if (first.spec().commands().containsKey(PackSpec.GENERATOR)) {
      return Integer.MAX_VALUE;
    }
    // A pack that has done away with a generated file would go on running its old program.
    return first.spec().algorithm() instanceof BuiltInAlgorithm algorithm
            && first.guarantees(Guarantee.SEPARATE_DATASET)
            && first.snapshot().texts().keySet().containsAll(algorithm.generatedSource().keySet())
        ? algorithm.programs()
        : 1;
  }

  /** Takes from 1 to one less than {@link #count}. */
  public Drawn after(int places) {
    Revision draft = new Revision(first, this::reference);
    Map<String, String> changed = new LinkedHashMap<>();
    if (first.spec().algorithm() instanceof BuiltInAlgorithm algorithm
        && !first.spec().commands().containsKey(PackSpec.GENERATOR)) {
      algorithm.programAfter(places).forEach((name, value) -> changed.put(name, value.toString()));
    } else {
      changed.put(
          PackSpec.PROGRAM,
          String.valueOf(draft.json().path("parameters").path(PackSpec.PROGRAM).asLong() + places));
    }
    draft.json().put("name", shortName() + "+" + places);
    Map<String, Setting> values = new LinkedHashMap<>();
    changed.forEach((name, value) -> values.put(name, new Setting(name, value)));
    Pack pack = draft.apply(values);
    return new Drawn(pack, changed, draft.generateMs());
  }

  /** Returns the reference of any of the programs. A built-in family's all share one cache. */
  public synchronized Reference reference(Algorithm algorithm) {
    if (!(algorithm instanceof BuiltInAlgorithm)) {
      return algorithm.newReference();
    }
    if (firstReference == null) {
      firstReference = first.algorithm().orElseThrow().newReference();
    }
    return algorithm.referenceBeside(firstReference);
  }

  private String shortName() {
    return first.name().length() <= NAME_ROOM ? first.name() : "program";
  }
}
