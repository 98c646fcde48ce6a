package gpubench.result;

import gpubench.pack.Pack;
import gpubench.pack.Packs;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a run keeps of a pack. Early files lack {@code title} and {@code hashId}. */
public record PackId(
    String name,
    @Nullable String title,
    String sha256,
    @Nullable String hashId,
    String summary,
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
        pack.fileSha256());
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
