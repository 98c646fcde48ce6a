package gpubench.pack;

import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.system.error.BadInputException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads vectors.json, in a built-in family's strict form or in a custom pack's free form. */
public final class VectorsReader {
  public static final int MAX_HASH_BYTES = 64;

  private static final int WARPS = 3;
  private static final int MAX_VECTORS = 4096;
  private static final int MAX_HEADER_BYTES = 1024;

  private record Case(String header, int datasetMib, long nonce) {
    boolean continues(Vectors.Warp warp) {
      long next = warp.nonce() + warp.hashes().size();
      return nonce % Reference.WARP != 0
          && equals(new Case(warp.header(), warp.datasetMib(), next));
    }
  }

  private VectorsReader() {}

  /** Reads a built-in family's file, which has one header and three whole warps. */
  static Vectors threeWarps(Field file, BuiltInAlgorithm algorithm) {
    String header = file.allowing("header", "warps").get("header").hex(algorithm.headerBytes());
    int least = algorithm.recipe().warp();
    boolean mixed = algorithm.mixBytes() > 0;
    List<Vectors.Warp> warps = new ArrayList<>();
    for (Field warp : file.get("warps").items(WARPS, WARPS)) {
      warp.allowing(mixed ? List.of("nonce", "hashes", "mixes") : List.of("nonce", "hashes"));
      long nonce = HexFormat.fromHexDigitsToLong(warp.get("nonce").hex(Long.BYTES));
      warp.get("nonce").require(nonce % Reference.WARP == 0, "a multiple of 32");
      List<Field> hashes = warp.get("hashes").items(least, Reference.WARP);
      List<Field> mixes = mixed ? warp.get("mixes").items(least, Reference.WARP) : List.of();
      List<String> answers =
          withMixes(hashes, algorithm.hashBytes(), mixes, algorithm.mixBytes(), warp);
      warps.add(new Vectors.Warp(header, algorithm.datasetMib(), nonce, answers));
    }
    return new Vectors(header, List.copyOf(warps), mixed ? algorithm.hashBytes() : 0);
  }

  /**
   * Reads a custom pack's file, whose cases may have any nonces, headers and dataset sizes. The
   * first header, hash and mix digest in the file fix the lengths of all the others. Cases for
   * other {@code parameters} are left out.
   */
  public static Vectors anyCases(
      Field file, int datasetMib, int nonceBits, Map<String, Long> parameters) {
    file.allowing("header", "cases", "warps");
    // This refuses a file that has neither field.
    file.get(file.has("warps") ? "warps" : "cases");
    file.require(
        !file.has("warps") || !file.has("cases"), "an object with cases or warps, not both");
    List<Field> cases = OtherParameters.casesFor(parameters, casesIn(file), parameters);
    if (cases.isEmpty()) {
      throw new BadInputException(
          "%s has no case for the parameters in pack.json. Add one, or give pack.json the"
              + " parameters of one of its cases.",
          file.file());
    }
    Field first = cases.getFirst();
    int headerBytes = length(first.inheriting(file).get("header", ""), 0, MAX_HEADER_BYTES);
    int hashBytes = length(oneOrMany(first, "hash", "hashes").getFirst(), 1, MAX_HASH_BYTES);
    int mixBytes = 0;
    List<Vectors.Warp> warps = new ArrayList<>();
    Set<Case> seen = new HashSet<>();
    for (Field each : cases) {
      each.allowing(
          "header", "dataset_mib", "parameters", "nonce", "hash", "hashes", "mix", "mixes");
      Field shared = each.inheriting(file);
      String header =
          (headerBytes == 0 ? shared.get("header", "") : shared.get("header")).hex(headerBytes);
      Field size = each.get("dataset_mib", datasetMib);
      int mib = each.has("dataset_mib") ? size.integer(1, Integer.MAX_VALUE) : datasetMib;
      boolean mixed = each.has("mix") || each.has("mixes");
      List<Field> mixes = mixed ? oneOrMany(each, "mix", "mixes") : List.of();
      if (mixed && mixBytes == 0) {
        mixBytes = length(mixes.getFirst(), 1, MAX_HASH_BYTES);
      }
      List<String> answers =
          withMixes(oneOrMany(each, "hash", "hashes"), hashBytes, mixes, mixBytes, each);
      Field nonce = each.get("nonce");
      long firstNonce = nonce(nonce, answers.size(), nonceBits);
      for (int i = 0; i < answers.size(); i++) {
        Case key = new Case(header, mib, firstNonce + i);
        nonce.require(
            seen.add(key), "a nonce that no other case of the same header and size covers");
        nonce.require(
            seen.size() <= MAX_VECTORS,
            "among the first " + MAX_VECTORS + " vectors, which is the limit");
        if (warps.isEmpty() || !key.continues(warps.getLast())) {
          warps.add(new Vectors.Warp(header, mib, key.nonce(), new ArrayList<>()));
        }
        warps.getLast().hashes().add(answers.get(i));
      }
    }
    return new Vectors(warps.getFirst().header(), warps, mixBytes > 0 ? hashBytes : 0);
  }

  /** Returns the cases of a custom pack's file, of which a file with only a header has none. */
  static List<Field> casesIn(Field file) {
    Optional<Field> list = file.find("warps").or(() -> file.find("cases"));
    return list.map(cases -> cases.items(1, MAX_VECTORS)).orElse(List.of());
  }

  /** Reads a file that leaves its hashes to the pack's reference. */
  public static Optional<String> headerAlone(Field file) {
    Optional<Field> header = file.allowing("header", "cases").find("header");
    return header.map(field -> field.hex(length(field, 0, MAX_HEADER_BYTES)));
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

  /** Refuses short text without 0x, because that could be meant as decimal or as hex. */
  private static long nonce(Field field, int count, int nonceBits) {
    String text = field.node().asText().strip();
    String digits = field.digits();
    boolean hex =
        field.node().isTextual() && text.matches("(?i)0x\\p{XDigit}{1,16}|\\p{XDigit}{16}");
    field.require(
        digits != null || hex,
        "a number without quotes, or in quotes 16 hex digits or 0x and fewer");
    String hexDigits = text.replaceFirst("(?i)^0x", "");
    BigInteger nonce = digits != null ? new BigInteger(digits) : new BigInteger(hexDigits, 16);
    field.require(
        nonce.signum() >= 0 && nonce.add(BigInteger.valueOf(count - 1L)).bitLength() <= nonceBits,
        "from 0 to 2^" + nonceBits + " - " + count);
    return nonce.longValue();
  }
}
