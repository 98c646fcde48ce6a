package gpubench.family.custom;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.Packs;
import gpubench.pack.Parameter;
import gpubench.pack.Vectors;
import gpubench.pack.recipe.Reference;
import gpubench.system.Words;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A small working pack to start from. Its toy hash is here a second time, so that the vectors do
 * not come from the kernel.
 */
final class Starter {
  static final Parameter<Integer> DATASET_MIB =
      Parameter.mebibytes("dataset_mib", "the dataset's size", 16383).byDefault(64);

  private static final List<Integer> SWEEP_MIB = List.of(64, 128, 256, 512, 1024);
  private static final int READS = 64;

  private Starter() {}

  static Map<String, String> files(ObjectNode manifest, int datasetMib, String header) {
    ObjectNode vectors = Json.object().put("header", header);
    for (Vectors.Warp warp :
        Vectors.toBeComputed(header, datasetMib, Vectors.lastNonce(Long.SIZE)).warps()) {
      addHashes(
          vectors.withArray("cases").addObject(), header, warp.nonce(), Reference.WARP, datasetMib);
    }
    SWEEP_MIB.stream()
        .filter(mib -> mib != datasetMib)
        .forEach(
            mib ->
                addHashes(
                    vectors.withArray("cases").addObject().put("dataset_mib", mib),
                    header,
                    1L << 40,
                    4,
                    mib));
    // The template's layout is easier to read and edit than a printer's.
    String text =
        Packs.builtInSource("custom/starter.json")
            .replace("\"dataset_mib\": 64", "\"dataset_mib\": " + datasetMib)
            .replace("\"starter\"", manifest.path("name").toString());
    return Map.of(
        Packs.MANIFEST,
        text,
        "vectors.json",
        Json.pretty(vectors),
        "kernel.c",
        Packs.builtInSource("custom/starter.c"),
        "pack.schema.json",
        Packs.builtInSource("custom/pack.schema.json"));
  }

  private static void addHashes(
      ObjectNode entry, String header, long firstNonce, int count, int mib) {
    entry.put("nonce", Text.hex(firstNonce));
    IntStream.range(0, count)
        .forEach(
            i ->
                entry
                    .withArray("hashes")
                    .add(Text.hex(hash(Words.ofHex(header), firstNonce + i, mib << 18))));
  }

  private static long hash(int[] header, long nonce, int tableWords) {
    int a = (int) nonce;
    int b = (int) (nonce >>> 32);
    for (int i = 0; i < READS; i++) {
      a = Words.scramble(a + header[i % header.length]) ^ b;
      b += Words.scramble(Words.scramble(Words.mulhi(a, tableWords)) + 1) ^ a;
    }
    return ((long) b << 32) | Integer.toUnsignedLong(a);
  }
}
