package gpubench.pack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.hash.Reference;
import gpubench.recipe.Algorithm;
import gpubench.recipe.Guarantee;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The later programs over a pack's dataset, each as a whole pack with the same kernels. */
public final class Programs {
  private static final int NAME_ROOM = 90;

  /**
   * {@code parameters} are those that differ, and {@code generateMs} is the time from them to the
   * program's source.
   */
  public record Drawn(Pack pack, String parameters, double generateMs) {}

  private final Pack first;
  private @Nullable Reference firstReference;

  public Programs(Pack first) {
    this.first = first;
  }

  /** The pack's own included. */
  public int count() {
    Algorithm algorithm = first.design().algorithm();
    // A pack that has done away with a generated file would go on running its old program.
    return algorithm != null
            && first.guarantees(Guarantee.SEPARATE_DATASET)
            && first.snapshot().texts().keySet().containsAll(algorithm.generatedSource().keySet())
        ? algorithm.programs()
        : 1;
  }

  /** Takes from 1 to one less than {@link #count}. */
  public Drawn after(int places) {
    Map<String, Object> changed = first.algorithm().orElseThrow().programAfter(places);
    Field stored = Field.root(Packs.MANIFEST, first.snapshot().read(Packs.MANIFEST));
    ObjectNode manifest = ((ObjectNode) stored.node()).put("name", shortName() + "+" + places);
    ObjectNode parameters =
        manifest.withObjectProperty("parameters").setAll((ObjectNode) Json.tree(changed));
    Algorithm algorithm =
        Families.algorithm(
            new Field(
                Packs.MANIFEST,
                "parameters",
                parameters.deepCopy().set("family", manifest.get("family"))));

    long start = System.nanoTime();
    Map<String, String> generated = algorithm.generatedSource();
    double generateMs = (System.nanoTime() - start) / 1e6;

    Map<String, String> texts = new TreeMap<>(first.snapshot().texts());
    texts.putAll(generated);
    texts.put(Packs.MANIFEST, Json.pretty(manifest));
    texts.put(
        PackContents.fileName(stored.get("vectors")),
        Json.pretty(
            BuiltInFamily.json(first.vectors().computedBy(reference(algorithm)), algorithm)));
    return new Drawn(
        Pack.from(new Snapshot("", texts, Map.of())),
        changed.entrySet().stream()
            .map(
                parameter ->
                    parameter.getKey() + " " + Text.oneLine(parameter.getValue().toString()))
            .collect(Collectors.joining(", ")),
        generateMs);
  }

  /** Returns the reference of any of the programs, which all share one cache. */
  public synchronized Reference reference(Algorithm algorithm) {
    if (firstReference == null) {
      firstReference = first.algorithm().orElseThrow().newReference();
    }
    return algorithm.referenceBeside(firstReference);
  }

  private String shortName() {
    return first.name().length() <= NAME_ROOM ? first.name() : "program";
  }
}
