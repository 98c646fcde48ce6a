package gpubench.pack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.OwnMemoryAlgorithm;
import gpubench.pack.recipe.Reference;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import gpubench.text.Setting;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** A copy of a pack's files in memory, while its family changes its parameters. */
public final class Revision {
  private static final String DATASET_MIB = "dataset_mib";

  private final Pack original;
  private final Function<Algorithm, Reference> references;
  private final Map<String, String> texts;
  private final Field manifest;
  private final Family family;
  private final Map<String, String> origins = new TreeMap<>();
  private boolean generates = true;
  private double generateMs;

  Revision(Pack original, Function<Algorithm, Reference> references) {
    this.original = original;
    this.references = references;
    Snapshot files = original.snapshot();
    texts = new TreeMap<>(files.texts());
    manifest = Field.root(files.describe(Packs.MANIFEST), files.read(Packs.MANIFEST));
    family = Families.named(manifest.get("family").text(), manifest.origin());
  }

  /** Applies a list of NAME=VALUE. The pack's folder stays as it is. */
  public static Pack of(Pack pack, List<Setting> assignments) {
    return of(pack, assignments, Algorithm::newReference);
  }

  /** Returns the names of the parameters that can be changed. */
  public static List<String> settable(Pack pack) {
    Revision draft = new Revision(pack, Algorithm::newReference);
    return draft.family.settable(draft.manifest);
  }

  /** Returns the name in NAME=VALUE, in which - and _ mean the same. */
  public static String nameIn(Setting assignment) {
    return assignment.text().split("=", 2)[0].strip().replace('-', '_');
  }

  /** Returns a parameter's value as the pack's manifest has it, such as 1024 for "1MiB". */
  public static Optional<String> valueOf(Pack pack, String name) {
    return new Revision(pack, Algorithm::newReference).value(name);
  }

  /** Whether the parameter stands for the size of the pack's dataset, or of one hash's memory. */
  public static boolean setsTheSize(Pack pack, String name) {
    return new Revision(pack, Algorithm::newReference).setsTheSize(name);
  }

  /**
   * Does the same at once, but with vectors of zeros: the pack can be looked at, and fails any
   * gate.
   */
  public static Pack sketch(Pack pack, List<Setting> assignments) {
    return of(pack, assignments, Revision::zeros);
  }

  /** Whether the manifest is valid with those values. It runs no reference and no generator. */
  static boolean accepts(Pack pack, Map<String, String> values) {
    Revision trial = new Revision(pack, Revision::zeros);
    trial.generates = false;
    try {
      trial.apply(values, "");
      return true;
    } catch (BenchException _) {
      return false;
    }
  }

  private static Reference zeros(Algorithm algorithm) {
    return (_, _, count, _) ->
        Collections.nCopies(count, "00".repeat(algorithm.hashBytes() + algorithm.mixBytes()));
  }

  /** The new vectors come from the reference that the function gives. */
  public static Pack of(
      Pack pack, List<Setting> assignments, Function<Algorithm, Reference> references) {
    Revision draft = new Revision(pack, references);
    List<String> known = draft.family.settable(draft.manifest);
    Map<String, String> values = new TreeMap<>();
    for (Setting assignment : assignments) {
      String[] parts = assignment.text().split("=", 2);
      String name = nameIn(assignment);
      if (parts.length < 2 || !known.contains(name)) {
        throw assignment.invalid(
            known.isEmpty()
                ? "left out, since pack " + pack.name() + " has no parameters"
                : "NAME=VALUE, with a parameter of pack "
                    + pack.name()
                    + ": "
                    + String.join(", ", known));
      }
      values.put(name, parts[1]);
      draft.origins.put(name, assignment.origin() + " " + name);
    }
    List<String> sizes = values.keySet().stream().filter(draft::setsTheSize).toList();
    if (sizes.contains(DATASET_MIB) && sizes.size() > 1) {
      throw new BadInputException(
          "%s each set the dataset size of pack %s. Leave out %s, or the others.",
          String.join(" and ", sizes), pack.name(), DATASET_MIB);
    }
    try {
      return draft.withValues(values);
    } catch (BadInputException e) {
      boolean namesTheOption = draft.origins.values().stream().anyMatch(e.getMessage()::startsWith);
      if (namesTheOption || e instanceof Reference.Missing) {
        throw e;
      }
      throw new RefusedValues(pack, values, draft.origins).explain(e);
    }
  }

  /** The new pack's title lists the values that took effect, as its manifest has them. */
  private Pack withValues(Map<String, String> values) {
    Map<String, String> before = new TreeMap<>();
    values.keySet().forEach(name -> value(name).ifPresent(value -> before.put(name, value)));
    if (before.equals(values)) {
      return original;
    }
    family.revise(this, values);
    Map<String, String> changed = new TreeMap<>();
    for (String name : values.keySet()) {
      value(name)
          .filter(value -> !value.equals(before.get(name)))
          .ifPresent(value -> changed.put(name, value));
    }
    return changed.isEmpty() ? original : toPack(Packs.assignments(changed)).revisedFrom(original);
  }

  Pack apply(Map<String, String> values, String changes) {
    family.revise(this, values);
    return toPack(changes);
  }

  private Pack toPack(String changes) {
    texts.put(Packs.MANIFEST, Json.pretty(json()));
    Snapshot files = original.snapshot();
    return Pack.from(
        new Snapshot(files.prefix(), files.location(), texts, files.dataFiles(), changes));
  }

  /**
   * A custom pack keeps its size, and the parameters of a built-in reference, apart from its own.
   */
  private Optional<String> value(String name) {
    JsonNode value = json().path("parameters").path(name);
    if (value.isMissingNode() && name.equals(DATASET_MIB)) {
      value = json().path(DATASET_MIB);
    }
    if (value.isMissingNode()) {
      value = json().path(PackSpec.REFERENCE).path(name);
    }
    return value.isMissingNode() ? Optional.empty() : Optional.of(value.asText());
  }

  private boolean setsTheSize(String name) {
    if (original.design().algorithm() instanceof OwnMemoryAlgorithm algorithm) {
      return name.equals(algorithm.sizeParameter());
    }
    // A custom pack's size may be an expression of its parameters.
    return name.equals(DATASET_MIB)
        || List.of(json().path(DATASET_MIB).asText().split("\\W+", -1)).contains(name);
  }

  /** Returns how the user gave that parameter, such as "--vary lanes", or else its name. */
  public String origin(String name) {
    return origins.getOrDefault(name, name);
  }

  /** Returns the origin of each parameter that the user gave. */
  Map<String, String> origins() {
    return origins;
  }

  public Pack original() {
    return original;
  }

  /** Returns the manifest, with every change so far. */
  public Field manifest() {
    return manifest;
  }

  /** Returns the same, to be changed in place. */
  public ObjectNode json() {
    return (ObjectNode) manifest.node();
  }

  public URI location() {
    return original.snapshot().location();
  }

  public void put(String name, String text) {
    texts.put(name, text);
  }

  /** Writes the source that follows from the parameters, and times that. */
  public void generate(Supplier<Map<String, String>> generator) {
    if (!generates) {
      return;
    }
    long start = System.nanoTime();
    texts.putAll(generator.get());
    generateMs = (System.nanoTime() - start) / 1e6;
  }

  double generateMs() {
    return generateMs;
  }

  Reference reference(Algorithm algorithm) {
    return references.apply(algorithm);
  }
}
