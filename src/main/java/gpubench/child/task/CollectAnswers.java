package gpubench.child.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.LoadedPack;
import gpubench.pack.Pack;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Guarantee;
import gpubench.system.Sha256;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Collects the known answers by which stored runs of a custom pack are told from runs of another
 * hash. A built-in family needs none, because its parameters fix its hash.
 *
 * <p>The answers are the pack's vectors. Two packs may have no vector in common, so a pack's
 * reference also hashes a few inputs that are the same for all packs, at the measured size.
 */
public record CollectAnswers(PackHandle handle, int datasetMib)
    implements Task<Map<String, String>> {
  // Stored runs hold digests that follow from these values, so they must never change.
  private static final long COMMON_NONCE = 4096;
  private static final int COMMON_HASHES = 4;
  private static final String COMMON_HEADER = "common";

  @Override
  public Map<String, String> run(DeviceContext context) {
    LoadedPack loaded = context.loaded(handle);
    Pack pack = loaded.pack();
    Map<String, String> answers = new TreeMap<>();
    if (pack.guarantees(Guarantee.KNOWN_ARGUMENTS)) {
      return answers;
    }

    for (Vectors.Warp warp : loaded.vectors().warps()) {
      add(answers, pack, warp.header(), warp.datasetMib(), warp.nonce(), warp.hashes());
    }
    String header = Vectors.usualHeader(pack.vectors().headerBytes());
    loaded
        .withReference(
            reference -> reference.hashes(header, COMMON_NONCE, COMMON_HASHES, datasetMib))
        .ifPresent(hashes -> add(answers, pack, COMMON_HEADER, datasetMib, COMMON_NONCE, hashes));
    return answers;
  }

  private static void add(
      Map<String, String> answers,
      Pack pack,
      String header,
      int mib,
      long firstNonce,
      List<String> hashes) {
    // A pack may list its vectors with or without their mix digests.
    boolean mayHaveMix = pack.algorithm().map(Algorithm::mixBytes).orElse(0) > 0;
    for (int i = 0; i < hashes.size(); i++) {
      String hash = mayHaveMix ? hashes.get(i).substring(0, 2 * pack.hashBytes()) : hashes.get(i);
      answers.put(digest(header + " " + mib + " " + Text.hex(firstNonce + i)), digest(hash));
    }
  }

  private static String digest(String text) {
    return Text.brief(Sha256.hex(text.getBytes(UTF_8)));
  }
}
