package gpubench.result;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import gpubench.text.HashUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a run keeps of a pack. Early files lack {@code title} and {@code hashId}, and only a hash
 * with memory of its own has {@code bytesPerHash}.
 */
public record PackId(
    String name,
    @Nullable String title,
    String sha256,
    @Nullable String hashId,
    String summary,
    @Nullable Long bytesPerHash,
    Map<String, String> files) {
  /** The title says so where the pack is not the hash that its name suggests at that size. */
  public static PackId of(Pack pack, int datasetMib) {
    boolean resized =
        pack.algorithm().flatMap(algorithm -> algorithm.caveat(datasetMib)).isPresent();
    return new PackId(
        pack.name(),
        Packs.title(pack) + (resized ? " (resized)" : ""),
        pack.sha256(),
        pack.hashId(),
        pack.design().summary(),
        pack.takesRounds() ? pack.datasetBytes(datasetMib) : null,
        pack.fileSha256());
  }

  /** Returns the unit of its rates in tables and charts. */
  public HashUnit unit() {
    return bytesPerHash == null ? HashUnit.MHASH : HashUnit.HASH;
  }

  public boolean isSameHashAs(PackId other) {
    return (hashId == null || other.hashId == null)
        ? vectorsId().equals(other.vectorsId())
        : hashId.equals(other.hashId);
  }

  private String vectorsId() {
    return files.getOrDefault("vectors.json", sha256);
  }
}
