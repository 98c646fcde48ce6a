package gpubench.family.custom;

import gpubench.pack.Field;
import gpubench.pack.VectorsReader;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Order;
import gpubench.pack.recipe.Reference;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Variable;
import gpubench.system.error.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads how the hash kernel reports: a result, and the buffers that a found list lies in. */
record ResultLayoutReader(ResultLayout result, List<Storage> buffers) {
  static final String COUNT_BUFFER = "result_count";

  private static final int MAX_STRIDE = 4096;
  private static final long MAX_DIGEST_STRIDE = 1L << 36;
  private static final int MAX_OFFSET = 1 << 28;

  static ResultLayoutReader read(LaneFields fields, HashDescription described, int maxBatch) {
    Field owner =
        fields.own().has("digest") || fields.own().has("found") ? fields.own() : fields.shared();
    if (owner.has("digest") == owner.has("found")) {
      throw new BadInputException(
          fields.own().origin()
              + " needs exactly one of digest and found, there or at the top level. docs/custom.md"
              + " describes both.");
    }
    return owner.has("digest")
        ? digest(owner.get("digest"), described)
        : found(owner.get("found"), described, maxBatch);
  }

  /** Returns the buffers that the hash kernel must be given. */
  List<String> bufferNames() {
    return buffers.isEmpty()
        ? List.of(ResultLayout.BUFFER)
        : buffers.stream().map(Storage::name).toList();
  }

  private static ResultLayoutReader digest(Field field, HashDescription described) {
    Field length = field.allowing("bytes", "order", "first_at", "stride").get("bytes");
    ValueReader constants = described.constants();
    int bytes = constants.number(length, 1, VectorsReader.MAX_HASH_BYTES);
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
    long firstAt =
        field.find("first_at").map(at -> constants.expression(at).size(Scope.of(""))).orElse(0L);
    long stride =
        field
            .find("stride")
            .map(given -> constants.expression(given).between(Scope.of(""), 1, MAX_DIGEST_STRIDE))
            .orElse((long) bytes);
    if (stride < bytes) {
      throw field.get("stride").invalid("at least the digest's bytes, which are " + bytes);
    }
    return new ResultLayoutReader(
        firstAt == 0 && stride <= MAX_STRIDE
            ? new ResultLayout.Digest(bytes, (int) stride, order)
            : new ResultLayout.Digest(
                bytes, bytes, order, new ResultLayout.Placement(firstAt, stride)),
        List.of());
  }

  static int targetBits(Field found) {
    return found.get("target_bits").integer(Integer.SIZE, Byte.SIZE * VectorsReader.MAX_HASH_BYTES);
  }

  private static ResultLayoutReader found(Field field, HashDescription described, int maxBatch) {
    field.allowing(
        "target_bits",
        "target",
        "capacity",
        "when_full",
        "entry",
        "order",
        "bias",
        "first_at",
        "stride",
        "count_at",
        "empty",
        "bytes");
    int bits = targetBits(field);
    int hashBits = Byte.SIZE * described.hashLengths().getFirst();
    field
        .get("target_bits")
        .require(
            bits % Byte.SIZE == 0 && bits <= hashBits,
            "a multiple of 8, and at most the " + hashBits + " bits of the pack's hashes");
    ValueReader values = described.constants().with(Variable.COUNT);
    Expression capacity = values.expression(field.get("capacity"));
    field
        .get("capacity")
        .require(
            capacity.size(Scope.of("").with(Variable.COUNT, Reference.WARP)) > 0,
            "at least 1, also for a count of 32");
    ResultLayout.NonceFormat entry =
        new ResultLayout.NonceFormat(
            field.get("entry").constant(ResultLayout.NonceFormat.Kind.class),
            field.find("order").map(word -> word.constant(Order.class)).orElse(Order.LITTLE),
            field
                .find("bias")
                .map(bias -> bias.integer(Integer.MIN_VALUE, Integer.MAX_VALUE))
                .orElse(0));
    Integer empty =
        field
            .find("empty")
            .map(
                word ->
                    described
                        .constants()
                        .expression(word)
                        .value(Scope.of(""), Integer.SIZE)
                        .intValue())
            .orElse(null);
    ResultLayout.WhenFull whenFull =
        field
            .find("when_full")
            .map(word -> word.constant(ResultLayout.WhenFull.class))
            .orElse(empty == null ? ResultLayout.WhenFull.COUNT : ResultLayout.WhenFull.WRAP);
    field
        .find("empty")
        .ifPresent(
            word ->
                word.require(
                    !field.has("count_at")
                        && (whenFull == ResultLayout.WhenFull.WRAP
                            || whenFull == ResultLayout.WhenFull.STOP),
                    "left out of a list that has a count"));
    int stride =
        field
            .find("stride")
            .map(given -> words(given, Integer.BYTES, MAX_STRIDE))
            .orElse(entry.bytes());
    if (stride < entry.bytes()) {
      throw field.get("stride").invalid("at least the " + entry.bytes() + " bytes of its entry");
    }
    boolean ownCounter = !field.has("count_at") && empty == null;
    int countAt = field.find("count_at").map(at -> words(at, 0, MAX_OFFSET)).orElse(0);
    int firstAt =
        field
            .find("first_at")
            .map(at -> words(at, 0, MAX_OFFSET))
            .orElse(field.has("count_at") && countAt == 0 ? entry.bytes() : 0);
    long listEnd = firstAt + capacity.size(Scope.of("").with(Variable.COUNT, maxBatch)) * stride;
    if (field.has("count_at")) {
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
            ResultLayout.BUFFER,
            field
                .find("bytes")
                .map(bytes -> values.expression(bytes).atLeast(needed))
                .orElse(needed),
            new Storage.Cleared(empty == null ? 0 : empty),
            1);
    return new ResultLayoutReader(
        new ResultLayout.Found(
            bits / Byte.SIZE,
            capacity,
            firstAt,
            stride,
            entry,
            ownCounter ? COUNT_BUFFER : ResultLayout.BUFFER,
            countAt,
            empty,
            whenFull,
            field
                .find("target")
                .map(target -> described.constants().expression(target).value(Scope.of(""), bits))
                .orElse(null)),
        ownCounter
            ? List.of(
                list,
                new Storage(COUNT_BUFFER, Expression.of(Long.BYTES), new Storage.Cleared(0), 1))
            : List.of(list));
  }

  private static int words(Field field, int min, int max) {
    field.require(field.integer(min, max) % Integer.BYTES == 0, "a multiple of 4");
    return field.integer(min, max);
  }
}
