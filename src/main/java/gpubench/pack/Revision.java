package gpubench.pack;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.hash.Reference;
import gpubench.recipe.Algorithm;
import gpubench.text.Json;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A copy of a pack's files in memory, while its family changes its parameters. */
public final class Revision {
  private final Pack original;
  private final Function<Algorithm, Reference> references;
  private final Map<String, String> texts;
  private final Field manifest;
  private final Family family;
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

  /**
   * Does the same at once, but with vectors of zeros: the pack can be looked at, and fails any
   * gate.
   */
  public static Pack sketch(Pack pack, List<Setting> assignments) {
    return of(
        pack,
        assignments,
        algorithm ->
            (_, _, count, _) ->
                Collections.nCopies(
                    count, "00".repeat(algorithm.hashBytes() + algorithm.mixBytes())));
  }

  /** The new vectors come from the reference that the function gives. */
  public static Pack of(
      Pack pack, List<Setting> assignments, Function<Algorithm, Reference> references) {
    Revision draft = new Revision(pack, references);
    List<String> known = draft.family.settable(draft.manifest);
    Map<String, String> values = new TreeMap<>();
    for (Setting assignment : assignments) {
      String[] parts = assignment.text().split("=", 2);
      String name = parts[0].strip().replace('-', '_');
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
    }
    values
        .entrySet()
        .removeIf(
            value ->
                draft
                    .manifest
                    .node()
                    .path("parameters")
                    .path(value.getKey())
                    .asText("\0")
                    .equals(value.getValue()));
    return values.isEmpty()
        ? pack
        : draft.apply(
            values,
            Text.oneLine(
                values.entrySet().stream()
                    .map(Object::toString)
                    .collect(Collectors.joining(", "))));
  }

  Pack apply(Map<String, String> values, String changes) {
    family.revise(this, values);
    texts.put(Packs.MANIFEST, Json.pretty(json()));
    Snapshot files = original.snapshot();
    return Pack.from(
        new Snapshot(files.prefix(), files.location(), texts, files.dataFiles(), changes));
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
