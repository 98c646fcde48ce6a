package gpubench.family.custom;

import gpubench.pack.Families;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.BuiltInAlgorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the manifest's buffers. {@code sizes} knows the names that every buffer's size may use. */
record BufferReader(CustomHash hash, PackContents contents, ValueReader sizes) {
  private static final List<String> CONTENTS =
      List.of("clear", "file", "data", "per_nonce", "cache");
  private static final int SHA256_BYTES = 32;
  private static final List<String> RESERVED =
      List.of(ResultLayout.BUFFER, ResultLayout.COUNT_BUFFER);

  List<Storage> read(Field lane) {
    Map<String, Field> fields = lane.membersOf("buffers");
    if (fields.size() > Field.MAX_ENTRIES) {
      throw lane.get("buffers").invalid("at most " + Field.MAX_ENTRIES + " buffers");
    }
    List<Storage> buffers = new ArrayList<>();
    fields.forEach((name, field) -> buffers.add(withPin(buffer(name, field, buffers), field)));
    return buffers;
  }

  private Storage buffer(String name, Field field, List<Storage> earlier) {
    if (!name.matches("[A-Za-z_]\\w*") || RESERVED.contains(name)) {
      throw field.error(
          "needs another name: one of letters, digits and _, and not %s, which gpubench makes"
              + " itself.",
          String.join(" or ", RESERVED));
    }
    if (field.has("part_of")) {
      return wholeBuffer(field.allowing("part_of").get("part_of"), earlier).storedPart(name);
    }
    ManifestSchema.checkFields(field, "/$defs/buffer");
    field.require(
        CONTENTS.stream().filter(field::has).count() <= 1,
        "a buffer with at most one of " + String.join(", ", CONTENTS));
    ValueReader values =
        sizes
            .withSizesOf(earlier)
            .with(Variable.COUNT, Variable.GROUP_SIZE, Variable.NONCES_PER_THREAD);
    ValueReader ofALaunch = values.with(Variable.NONCE, Variable.TARGET);
    Storage.Content content;
    Expression bytes;
    if (field.has("file")) {
      Storage.DataFile file = contents.data(field.get("file"));
      content = file;
      bytes = Expression.of(file.bytes());
    } else if (field.has("data")) {
      Value value = ofALaunch.with(Variable.FIRST).value(field.get("data"));
      content = new Storage.Data(value);
      bytes = Expression.of(value.length());
    } else if (field.has("per_nonce")) {
      Storage.Messages message = message(field.get("per_nonce"), ofALaunch);
      content = message;
      bytes = Expression.of("count * " + message.message().length());
    } else if (field.has("cache")) {
      Algorithm algorithm = ownerOfCacheTable(field.get("cache"));
      content = new Storage.CacheTable(algorithm, true);
      bytes = Expression.of(algorithm.cacheBytes());
    } else {
      boolean cleared = field.has("clear") && field.get("clear").bool();
      content = cleared ? new Storage.Cleared(0) : new Storage.Zeroed();
      return new Storage(name, values.expression(field.get("bytes")), content, 1);
    }
    return new Storage(name, values.enlarged(bytes, field), content, 1);
  }

  /** Adds the digest that the manifest pins, if any. */
  private static Storage withPin(Storage buffer, Field field) {
    if (!field.has("sha256")) {
      return buffer;
    }
    Set<Variable> fixedBySetup =
        Set.of(Variable.HEADER, Variable.DATASET_MIB, Variable.DATASET_BYTES);
    field
        .get("sha256")
        .require(
            buffer.variables().allMatch(fixedBySetup::contains),
            "left out, since this buffer differs from one launch to the next");
    return buffer.pinnedTo(field.get("sha256").hex(SHA256_BYTES));
  }

  private static Storage wholeBuffer(Field name, List<Storage> earlier) {
    for (Storage buffer : earlier) {
      if (buffer.name().equals(name.text())
          && buffer.followsTheDataset()
          && !buffer.followsTheBatch()) {
        return buffer;
      }
    }
    throw name.invalid("an earlier buffer whose size follows the dataset's");
  }

  private Storage.Messages message(Field field, ValueReader values) {
    Storage.Messages template = new Storage.Messages(values.value(field), hash.nonceBits);
    Scope launch =
        hash.largestLaunch(hash.datasetMib, Recipe.MIN_BATCH, sizes.targetBytes())
            .with(Variable.GROUP_SIZE, 1)
            .with(Variable.NONCES_PER_THREAD, 1);
    field.require(
        template.onlyCopiesTheNonce(launch),
        "a message that holds the nonce's bytes as they are, without calculating with them");
    return template;
  }

  private Algorithm ownerOfCacheTable(Field field) {
    Algorithm algorithm;
    if (field.node().isObject()) {
      algorithm = Families.algorithm(field);
    } else if (field.node().asText().equals("reference")
        && hash.reference instanceof BuiltInAlgorithm) {
      algorithm = hash.reference;
    } else {
      throw field.invalid(
          "\"reference\" in a pack that has one, or a family such as {\"family\": \"ethash\","
              + " \"block\": 0}");
    }
    field.require(algorithm.cacheBytes() > 0, "an algorithm that has a cache");
    return algorithm;
  }
}
