package gpubench.family.custom;

import gpubench.Failure;
import gpubench.hash.Reference;
import gpubench.pack.Field;
import gpubench.pack.VectorsReader;
import gpubench.recipe.Expression;
import gpubench.recipe.Order;
import gpubench.recipe.Result;
import gpubench.recipe.Scope;
import gpubench.recipe.Storage;
import gpubench.recipe.Variable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads how the hash kernel reports: a result, and the buffers that a found list lies in. */
record ResultLayoutReader(Result result, List<Storage> buffers) {
  static final String COUNT_BUFFER = "result_count";

  private static final int MAX_STRIDE = 4096;
  private static final int MAX_OFFSET = 1 << 28;

  static ResultLayoutReader read(LaneFields fields, HashDescription described) {
    Field owner =
        fields.own().has("digest") || fields.own().has("found") ? fields.own() : fields.shared();
    if (owner.has("digest") == owner.has("found")) {
      throw Failure.BAD_INPUT.error(
          fields.own().origin()
              + " needs exactly one of digest and found, there or at the top level. docs/custom.md"
              + " describes both.");
    }
    return owner.has("digest")
        ? digest(owner.get("digest"), described)
        : found(owner.get("found"), described, fields.maxBatch());
  }

  /** Returns the buffers that the hash kernel must be given. */
  List<String> bufferNames() {
    return buffers.isEmpty()
        ? List.of(Result.BUFFER)
        : buffers.stream().map(Storage::name).toList();
  }

  private static ResultLayoutReader digest(Field field, HashDescription described) {
    Field length = field.allowing("bytes", "order", "stride").get("bytes");
    int bytes = length.integer(1, VectorsReader.MAX_HASH_BYTES);
    length.require(
        described.hashLengths().contains(bytes),
        "the length of the pack's hashes: "
            + described.hashLengths().stream()
                .map(String::valueOf)
                .collect(Collectors.joining(" or ")));
    Order order = field.find("order").map(word -> word.constant(Order.class)).orElse(Order.BIG);
    length.require(
        order != Order.WORDS || bytes % Integer.BYTES == 0,
        "a multiple of 4 to have the order words");
    return new ResultLayoutReader(
        new Result.Digest(
            bytes,
            field.find("stride").map(stride -> stride.integer(bytes, MAX_STRIDE)).orElse(bytes),
            order),
        List.of());
  }

  private static ResultLayoutReader found(Field field, HashDescription described, int maxBatch) {
    field.allowing("target_bits", "capacity", "entry", "first_at", "stride", "count_at", "bytes");
    int bits =
        field.get("target_bits").integer(Integer.SIZE, Byte.SIZE * VectorsReader.MAX_HASH_BYTES);
    int hashBits = Byte.SIZE * described.hashLengths().getFirst();
    field
        .get("target_bits")
        .require(
            bits % Byte.SIZE == 0 && bits <= hashBits,
            "a multiple of 8, and at most the " + hashBits + " bits of the pack's hashes");
    ValueReader values = new ValueReader(Map.of(), 0, 0).with(Variable.COUNT);
    Expression capacity = values.expression(field.get("capacity"));
    field
        .get("capacity")
        .require(
            capacity.size(Scope.of("").with(Variable.COUNT, Reference.WARP)) > 0,
            "at least 1, also for a count of 32");
    Result.Entry entry = field.get("entry").constant(Result.Entry.class);
    int stride =
        field
            .find("stride")
            .map(given -> words(given, entry.bytes(), MAX_STRIDE))
            .orElse(entry.bytes());
    boolean ownCounter = !field.has("count_at");
    int countAt = ownCounter ? 0 : words(field.get("count_at"), 0, MAX_OFFSET);
    int firstAt =
        ownCounter && !field.has("first_at") ? 0 : words(field.get("first_at"), 0, MAX_OFFSET);
    long listEnd = firstAt + capacity.size(Scope.of("").with(Variable.COUNT, maxBatch)) * stride;
    if (!ownCounter) {
      field
          .get("count_at")
          .require(
              countAt < firstAt
                  || countAt >= listEnd
                  || (countAt - firstAt) % stride >= entry.bytes(),
              "a place where no entry's nonce lies");
    }
    Expression needed =
        Expression.parse(
                field.origin(), firstAt + " + capacity * " + stride, Map.of("capacity", capacity))
            .atLeast(Expression.of(countAt + Integer.BYTES));
    Storage list =
        new Storage(
            Result.BUFFER,
            field
                .find("bytes")
                .map(bytes -> values.expression(bytes).atLeast(needed))
                .orElse(needed),
            new Storage.Cleared(),
            1);
    return new ResultLayoutReader(
        new Result.Found(
            bits / Byte.SIZE,
            capacity,
            firstAt,
            stride,
            entry,
            ownCounter ? COUNT_BUFFER : Result.BUFFER,
            countAt),
        ownCounter
            ? List.of(
                list,
                new Storage(COUNT_BUFFER, Expression.of(Long.BYTES), new Storage.Cleared(), 1))
            : List.of(list));
  }

  private static int words(Field field, int min, int max) {
    field.require(field.integer(min, max) % Integer.BYTES == 0, "a multiple of 4");
    return field.integer(min, max);
  }
}
