package gpubench.family.custom;

import gpubench.pack.Field;
import gpubench.pack.VectorsReader;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.ResultLayout.NonceFormat;
import gpubench.pack.recipe.ResultLayout.WhenFull;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads how the hash kernel reports its results: as a digest for every nonce, or as a list of the
 * nonces that it found. {@code buffers} are those that gpubench makes for a found list.
 */
record ResultLayoutReader(ResultLayout layout, List<Storage> buffers) {

  private static final int MAX_STRIDE = 4096;
  private static final long MAX_DIGEST_STRIDE = 1L << 36;
  private static final int MAX_OFFSET = 1 << 28;

  /** A lane that has either field ignores both at the top level. */
  static ResultLayoutReader read(Field lane, Field manifest, CustomHash hash, int maxBatch) {
    Field owner = lane.has("digest") || lane.has("found") ? lane : manifest;
    if (owner.has("digest") == owner.has("found")) {
      throw lane.error(
          "needs exactly one of digest and found, there or at the top level. docs/custom.md"
              + " describes both.");
    }
    return owner.has("digest")
        ? new ResultLayoutReader(digest(owner.get("digest"), hash), List.of())
        : found(owner.get("found"), hash, maxBatch);
  }

  /** Returns the buffers that the hash kernel must be given. */
  List<String> bufferNames() {
    return buffers.isEmpty()
        ? List.of(ResultLayout.BUFFER)
        : buffers.stream().map(Storage::name).toList();
  }

  static int digestBytes(Field digest, ValueReader constants) {
    return constants.number(digest.get("bytes"), 1, VectorsReader.MAX_HASH_BYTES);
  }

  static int targetBits(Field found) {
    return found.get("target_bits").integer(Integer.SIZE, Byte.SIZE * VectorsReader.MAX_HASH_BYTES);
  }

  private static ResultLayout digest(Field digest, CustomHash hash) {
    Field length = ManifestSchema.checkFields(digest, "/$defs/digest").get("bytes");
    int bytes = digestBytes(digest, hash.constants);
    List<String> lengths = hash.hashLengths().stream().map(String::valueOf).toList();
    length.require(
        hash.hashLengths().contains(bytes),
        String.join(" or ", lengths) + ", " + hash.sourceOfHashLengths());
    Order order = digest.get("order", "big").constant(Order.class);
    length.require(
        order != Order.WORDS || bytes % 4 == 0, "a multiple of 4 to have the order words");
    long firstAt = hash.constants.expression(digest.get("first_at", 0)).size(Scope.of(""));
    Field step = digest.get("stride", bytes);
    long stride = hash.constants.expression(step).between(Scope.of(""), 1, MAX_DIGEST_STRIDE);
    step.require(stride >= bytes, "at least the digest's bytes, which are " + bytes);
    return firstAt == 0 && stride <= MAX_STRIDE
        ? new ResultLayout.Digest(bytes, (int) stride, order)
        : new ResultLayout.Digest(bytes, bytes, order, new ResultLayout.Placement(firstAt, stride));
  }

  private static ResultLayoutReader found(Field found, CustomHash hash, int maxBatch) {
    int bits = targetBits(ManifestSchema.checkFields(found, "/$defs/found"));
    int hashBits = Byte.SIZE * hash.hashLengths().getFirst();
    if (bits % Byte.SIZE != 0 || bits > hashBits) {
      String wanted = "a multiple of 8, and at most the " + hashBits + " bits of the pack's hashes";
      throw found.get("target_bits").invalid(wanted);
    }
    ValueReader values = hash.constants.with(Variable.COUNT);
    Expression capacity = values.expression(found.get("capacity"));
    long slotsForAWarp = capacity.size(Scope.of("").with(Variable.COUNT, Reference.WARP));
    found.get("capacity").require(slotsForAWarp > 0, "at least 1, also for a count of 32");
    NonceFormat entry =
        new NonceFormat(
            found.get("entry").constant(NonceFormat.Kind.class),
            found.get("order", "little").constant(Order.class),
            found.get("bias", 0).integer(Integer.MIN_VALUE, Integer.MAX_VALUE));

    // The count lies in the list's buffer or in one of its own, unless a word marks unused slots.
    boolean countsInTheList = found.has("count_at");
    boolean marksSlots = found.has("empty");
    int empty = hash.constants.unsigned(found.get("empty", 0), Integer.SIZE).intValue();
    WhenFull whenFull =
        found.get("when_full", marksSlots ? "wrap" : "count").constant(WhenFull.class);
    if (marksSlots
        && (countsInTheList || whenFull == WhenFull.COUNT || whenFull == WhenFull.OVERFLOW)) {
      throw found.get("empty").invalid("left out of a list that has a count");
    }
    Field step = found.get("stride", entry.bytes());
    int stride = wholeWords(step, Integer.BYTES, MAX_STRIDE);
    step.require(stride >= entry.bytes(), "at least the " + entry.bytes() + " bytes of its entry");
    int countAt = wholeWords(found.get("count_at", 0), 0, MAX_OFFSET);
    int usualFirstAt = countsInTheList && countAt == 0 ? entry.bytes() : 0;
    int firstAt = wholeWords(found.get("first_at", usualFirstAt), 0, MAX_OFFSET);
    long listEnd = firstAt + capacity.size(Scope.of("").with(Variable.COUNT, maxBatch)) * stride;
    boolean amongTheEntries = countsInTheList && countAt >= firstAt && countAt < listEnd;
    if (amongTheEntries && (countAt - firstAt) % stride < entry.bytes()) {
      throw found.get("count_at").invalid("a place where no entry's nonce lies");
    }

    String listBytes = firstAt + " + capacity * " + stride;
    Expression needed = Expression.parse(found.origin(), listBytes, Map.of("capacity", capacity));
    Expression bytes = values.enlarged(needed.atLeast(Expression.of(countAt + 4)), found);
    List<Storage> buffers = new ArrayList<>();
    buffers.add(new Storage(ResultLayout.BUFFER, bytes, new Storage.Cleared(empty), 1));
    if (!countsInTheList && !marksSlots) {
      buffers.add(
          new Storage(
              ResultLayout.COUNT_BUFFER, Expression.of(Long.BYTES), new Storage.Cleared(0), 1));
    }
    int hashBytes = bits / Byte.SIZE;
    String counter = buffers.getLast().name();
    Integer mark = marksSlots ? empty : null;
    BigInteger target =
        found.has("target") ? hash.constants.unsigned(found.get("target"), bits) : null;
    ResultLayout layout =
        new ResultLayout.Found(
            hashBytes,
            capacity,
            firstAt,
            stride,
            entry,
            counter,
            countAt,
            mark,
            whenFull,
            target,
            mix(found, hash, entry, stride));
    return new ResultLayoutReader(layout, buffers);
  }

  private static ResultLayout.@Nullable Mix mix(
      Field found, CustomHash hash, NonceFormat entry, int stride) {
    if (!found.has("mix_at")) {
      found
          .find("mix_order")
          .ifPresent(order -> order.require(false, "left out, since there is no mix_at"));
      return null;
    }
    Field place = found.get("mix_at");
    int hashBytes = hash.hashLengths().getFirst();
    int bytes = hash.hashLengths().getLast() - hashBytes;
    place.require(
        bytes > 0, "left out, since neither the vectors nor the reference has mix digests");
    place.require(
        bytes % Integer.BYTES == 0, "left out, since the mix digests are not whole 32-bit words");
    int at = wholeWords(place, entry.bytes(), MAX_STRIDE);
    place.require(
        at + bytes <= stride,
        "a place from which the mix's " + bytes + " bytes fit within the stride");
    return new ResultLayout.Mix(
        at, bytes, found.get("mix_order", "big").constant(Order.class), hashBytes);
  }

  private static int wholeWords(Field field, int min, int max) {
    int bytes = field.integer(min, max);
    field.require(bytes % Integer.BYTES == 0, "a multiple of 4");
    return bytes;
  }
}
