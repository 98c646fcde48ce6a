package gpubench.pack;

import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.Reference;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads a vectors file. */
public final class VectorsReader {
  public static final int MAX_HASH_BYTES = 64;

  private static final int WARPS = 3;
  private static final int MAX_VECTORS = 4096;
  private static final int MAX_HEADER_BYTES = 1024;

  private record Case(String header, int datasetMib, long nonce) {}

  private final List<Vectors.Warp> warps = new ArrayList<>();
  private final Set<Case> seen = new HashSet<>();

  private VectorsReader() {}

  /** A built-in family's file. */
  static Vectors threeWarps(Field file, BuiltInAlgorithm algorithm) {
    String header = file.allowing("header", "warps").get("header").hex(algorithm.headerBytes());
    return new Vectors(
        header,
        file.get("warps").items(WARPS, WARPS).stream()
            .map(warp -> wholeWarp(warp, header, algorithm))
            .toList(),
        algorithm.mixBytes() > 0 ? algorithm.hashBytes() : 0);
  }

  /**
   * Any nonces of any headers, at {@code datasetMib} unless they name a size. The first case fixes
   * the lengths, and the first mix digest that of the others.
   */
  public static Vectors anyCases(Field file, int datasetMib, int nonceBits) {
    Field list =
        file.allowing("header", "cases", "warps").get(file.has("warps") ? "warps" : "cases");
    file.require(
        !file.has("warps") || !file.has("cases"), "an object with cases or warps, not both");
    List<Field> cases = list.items(1, MAX_VECTORS);
    Field first = cases.getFirst();
    int headerBytes =
        first
            .find("header")
            .or(() -> file.find("header"))
            .map(header -> length(header, 0, MAX_HEADER_BYTES))
            .orElse(0);
    int hashBytes = length(oneOrMany(first, "hash", "hashes").getFirst(), 1, MAX_HASH_BYTES);
    int mixBytes =
        cases.stream()
            .flatMap(each -> mixesOf(each).stream())
            .findFirst()
            .map(mix -> length(mix, 1, MAX_HASH_BYTES))
            .orElse(0);
    VectorsReader reader = new VectorsReader();
    for (Field each : cases) {
      each.allowing("header", "dataset_mib", "nonce", "hash", "hashes", "mix", "mixes");
      String header =
          each.find("header")
              .or(() -> file.find("header"))
              .map(field -> field.hex(headerBytes))
              .orElseGet(() -> headerBytes == 0 ? "" : each.get("header").hex(headerBytes));
      int mib =
          each.find("dataset_mib")
              .map(field -> field.integer(1, Integer.MAX_VALUE))
              .orElse(datasetMib);
      List<String> hashes =
          withMixes(oneOrMany(each, "hash", "hashes"), hashBytes, mixesOf(each), mixBytes, each);
      long nonce = nonce(each.get("nonce"), hashes.size(), nonceBits);
      for (int i = 0; i < hashes.size(); i++) {
        reader.add(new Case(header, mib, nonce + i), hashes.get(i), each.get("nonce"));
      }
    }
    return new Vectors(
        reader.warps.getFirst().header(), reader.warps, mixBytes > 0 ? hashBytes : 0);
  }

  /** Reads a file that leaves its hashes to a reference. */
  public static Optional<String> headerAlone(Field file) {
    return file.allowing("header", "cases")
        .find("header")
        .map(header -> header.hex(length(header, 0, MAX_HEADER_BYTES)));
  }

  private void add(Case key, String hash, Field where) {
    where.require(seen.add(key), "a nonce that no other case of the same header and size covers");
    where.require(
        seen.size() <= MAX_VECTORS,
        "among the first " + MAX_VECTORS + " vectors, which is the limit");
    Vectors.Warp last = warps.isEmpty() ? null : warps.getLast();
    if (last == null
        || key.nonce() % Reference.WARP == 0
        || !key.equals(
            new Case(last.header(), last.datasetMib(), last.nonce() + last.hashes().size()))) {
      warps.add(new Vectors.Warp(key.header(), key.datasetMib(), key.nonce(), new ArrayList<>()));
    }
    warps.getLast().hashes().add(hash);
  }

  private static Vectors.Warp wholeWarp(Field field, String header, BuiltInAlgorithm algorithm) {
    int least = algorithm.recipe().warp();
    boolean mixed = algorithm.mixBytes() > 0;
    Field nonce =
        field
            .allowing(mixed ? List.of("nonce", "hashes", "mixes") : List.of("nonce", "hashes"))
            .get("nonce");
    nonce.require(nonce.hexLong() % Reference.WARP == 0, "a multiple of 32");
    return new Vectors.Warp(
        header,
        algorithm.datasetMib(),
        nonce.hexLong(),
        withMixes(
            field.get("hashes").items(least, Reference.WARP),
            algorithm.hashBytes(),
            mixed ? field.get("mixes").items(least, Reference.WARP) : List.of(),
            algorithm.mixBytes(),
            field));
  }

  private static List<String> withMixes(
      List<Field> hashes, int hashBytes, List<Field> mixes, int mixBytes, Field owner) {
    owner.require(
        mixes.isEmpty() || mixes.size() == hashes.size(), "a case with as many mixes as hashes");
    return IntStream.range(0, hashes.size())
        .mapToObj(
            i -> hashes.get(i).hex(hashBytes) + (mixes.isEmpty() ? "" : mixes.get(i).hex(mixBytes)))
        .toList();
  }

  private static List<Field> mixesOf(Field owner) {
    return owner.has("mix") || owner.has("mixes") ? oneOrMany(owner, "mix", "mixes") : List.of();
  }

  private static List<Field> oneOrMany(Field owner, String one, String many) {
    owner.require(
        !owner.has(one) || !owner.has(many), "a case with " + one + " or " + many + ", not both");
    return owner.has(many) ? owner.get(many).items(1, MAX_VECTORS) : List.of(owner.get(one));
  }

  private static int length(Field hex, int min, int max) {
    int digits = hex.text().strip().replaceFirst("(?i)^0x", "").length();
    hex.require(
        digits % 2 == 0 && digits >= 2 * min && digits <= 2 * max,
        "the hex of " + min + " to " + max + " bytes");
    return digits / 2;
  }

  // Shorter text with no 0x could be meant as decimal or as hex.
  private static long nonce(Field field, int count, int nonceBits) {
    String text = field.node().asText().strip();
    boolean number = field.node().isIntegralNumber();
    field.require(
        number
            || (field.node().isTextual()
                && text.matches("(?i)0x\\p{XDigit}{1,16}|\\p{XDigit}{16}")),
        "a number without quotes, or in quotes 16 hex digits or 0x and fewer");
    BigInteger nonce =
        number ? new BigInteger(text) : new BigInteger(text.replaceFirst("(?i)^0x", ""), 16);
    field.require(
        nonce.signum() >= 0 && nonce.add(BigInteger.valueOf(count - 1L)).bitLength() <= nonceBits,
        "from 0 to 2^" + nonceBits + " - " + count);
    return nonce.longValue();
  }
}
