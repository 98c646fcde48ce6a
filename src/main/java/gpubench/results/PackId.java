package gpubench.results;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.pack.recipe.MemoryKind;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a run keeps of a pack, so that readers can name its hash and tell it from other hashes.
 *
 * <p>The {@code title} is the name followed by up to three marks, as in "ethash (1a2b3c4d)
 * (block=30000) (resized)": the digest of a pack that only borrows a built-in name, the values of
 * --set, and a size at which the proof of work is not defined.
 *
 * <p>{@code hashId} is a digest of how the pack describes its hash. That cannot cover all that a
 * user's own reference program depends on, so a custom pack that has passed the gate also has
 * {@code answers}, which map a digest of each known input to a digest of its hash.
 *
 * <p>Early files lack {@code hashId} and {@code answers}, and their packs are matched by the digest
 * of their vectors. Only a hash with memory of its own has {@code bytesPerHash}.
 */
public record PackId(
    String name,
    String title,
    String sha256,
    @Nullable String hashId,
    String summary,
    @Nullable Long bytesPerHash,
    Map<String, String> files,
    @Nullable Map<String, String> answers) {
  private static final String RESIZED = " (resized)";
  private static final Pattern MARKS =
      Pattern.compile(
          "(?<digest> \\(\\p{XDigit}{8}\\))?(?: \\(\\w+=.*?\\))?(?<resized> \\(resized\\))?");

  /** Describes the pack as it is measured at that size. */
  public static PackId of(Pack pack, int datasetMib) {
    boolean resized =
        pack.algorithm().flatMap(algorithm -> algorithm.caveat(datasetMib)).isPresent();
    String otherSize = "; --dataset-mib changed its size to " + Text.size(datasetMib);
    return new PackId(
        pack.name(),
        Packs.title(pack) + (resized ? RESIZED : ""),
        pack.sha256(),
        pack.hashId(),
        pack.spec().summary() + (datasetMib == pack.sizeMib() ? "" : otherSize),
        pack.usesPerHashMemory() ? pack.sizeBytes(datasetMib) : null,
        pack.fileSha256(),
        null);
  }

  public PackId withAnswers(Map<String, String> known) {
    return new PackId(
        name, title, sha256, hashId, summary, bytesPerHash, files, known.isEmpty() ? null : known);
  }

  /** Returns enough of the pack's digest to tell it from other packs in a label. */
  public String shortDigest() {
    return "%.8s".formatted(sha256);
  }

  /** Returns a metric for the digest of each of the pack's files. */
  public List<Metric> sourceMetrics(Tag tag, String prefix) {
    List<Metric> metrics = new ArrayList<>();
    files.forEach((file, sha) -> metrics.add(Metric.ofText(tag, prefix + file, Text.brief(sha))));
    return metrics;
  }

  /** Returns the unit of its rates in tables and charts. */
  public HashUnit unit() {
    return (usesPerHashMemory() ? MemoryKind.PER_HASH : MemoryKind.SHARED_DATASET).rateUnit();
  }

  /** Whether each hash fills its own memory, so that a size is the memory of one hash. */
  public boolean usesPerHashMemory() {
    return bytesPerHash != null;
  }

  /** Returns the title with another name and other parameter values, keeping its other marks. */
  public String titleWith(String otherName, Map<String, String> values) {
    Matcher marks = MARKS.matcher(title.startsWith(name) ? title.substring(name.length()) : "");
    boolean known = marks.matches(); // A title of an unknown form counts as having no marks.
    String digest = known ? Objects.toString(marks.group("digest"), "") : "";
    String resized = known ? Objects.toString(marks.group("resized"), "") : "";
    String set = values.isEmpty() ? "" : " (" + Packs.assignments(values) + ")";
    return Text.oneLine(otherName + digest + set + resized);
  }

  /** Returns " on 1 GiB", " with 64 MiB a hash", or "" for a hash that has no size. */
  public String sizeInWords(int datasetMib) {
    if (bytesPerHash != null) {
      return " with " + Text.bytes(bytesPerHash) + " a hash";
    }
    return datasetMib == 0 ? "" : " on " + Text.size(datasetMib);
  }

  /**
   * Whether both packs compute one hash, whatever their kernels and sizes. Answers to the same
   * inputs decide. Where the packs share no input, their descriptions do.
   */
  public boolean isSameHashAs(PackId other) {
    if (answers != null
        && other.answers != null
        && answers.keySet().stream().anyMatch(other.answers::containsKey)) {
      return !contradicts(other);
    }
    return (hashId == null || other.hashId == null)
        ? vectorsId().equals(other.vectorsId())
        : hashId.equals(other.hashId);
  }

  /** Whether the packs are known to give different hashes for some input. */
  public boolean contradicts(PackId other) {
    Map<String, String> own = Objects.requireNonNullElse(answers, Map.of());
    Map<String, String> others = Objects.requireNonNullElse(other.answers, Map.of());
    return own.keySet().stream()
        .filter(others::containsKey)
        .anyMatch(input -> !Objects.equals(own.get(input), others.get(input)));
  }

  private String vectorsId() {
    return files.getOrDefault("vectors.json", sha256);
  }
}
