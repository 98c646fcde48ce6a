package gpubench.family.custom;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.pack.Packs;
import gpubench.pack.Parameter;
import gpubench.pack.Vectors;
import gpubench.pack.VectorsWriter;
import gpubench.system.Words;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The small working pack that 'pack new --family custom' writes. Its toy hash is implemented here a
 * second time, so that the vectors do not come from the kernel that they check.
 */
final class Starter {
  static final Parameter<Integer> DATASET_MIB =
      Parameter.mebibytes("dataset_mib", "the dataset's size", 16383).byDefault(64);

  private static final List<Integer> SWEEP_MIB = List.of(64, 128, 256, 512, 1024);
  private static final int READS = 64;

  private Starter() {}

  static Map<String, String> files(ObjectNode manifest, int datasetMib, String header) {
    Vectors own = Vectors.toBeComputed(header, datasetMib, Vectors.lastNonce(Long.SIZE));
    List<Vectors.Warp> warps = new ArrayList<>(own.computedBy(Starter::hashes).warps());
    for (int mib : SWEEP_MIB) {
      if (mib != datasetMib) {
        warps.add(new Vectors.Warp(header, mib, 1L << 40, hashes(header, 1L << 40, 4, mib)));
      }
    }
    // The template is edited as text, because its layout is easier to read than a JSON printer's.
    String text =
        Packs.builtInSource("custom/starter.json")
            .replace("\"dataset_mib\": 64", "\"dataset_mib\": " + datasetMib)
            .replace("\"starter\"", manifest.path("name").toString());
    return Map.ofEntries(
        Map.entry(Packs.MANIFEST, text),
        Map.entry("vectors.json", VectorsWriter.text("cases", header, warps, datasetMib, 0)),
        Map.entry("kernel.c", Packs.builtInSource("custom/starter.c")),
        Map.entry("pack.schema.json", ManifestSchema.TEXT));
  }

  private static List<String> hashes(String header, long firstNonce, int count, int mib) {
    return IntStream.range(0, count)
        .mapToObj(i -> Text.hex(hash(Words.ofHex(header), firstNonce + i, mib << 18)))
        .toList();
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
