package gpubench.family.custom;

import static java.util.Objects.requireNonNull;

import gpubench.pack.Families;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.BuiltInAlgorithm;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Template;
import gpubench.pack.recipe.Variable;
import gpubench.system.error.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the manifest's buffers. {@code sizes} knows the names that every expression may use. */
record BufferReader(HashDescription described, PackContents contents, ValueReader sizes) {
  private static final List<String> CONTENTS =
      List.of("clear", "file", "data", "per_nonce", "cache");

  List<Storage> read(Field field) {
    List<Storage> buffers = new ArrayList<>();
    field.require(
        field.members().size() <= PackContents.MAX_ENTRIES,
        "at most " + PackContents.MAX_ENTRIES + " buffers");
    field
        .members()
        .forEach(
            (name, buffer) -> {
              if (!name.matches("[A-Za-z_]\\w*")
                  || List.of(ResultLayout.BUFFER, ResultLayoutReader.COUNT_BUFFER).contains(name)) {
                throw new BadInputException(
                    "%s needs another name: one of letters, digits and _, and not %s or %s, which"
                        + " gpubench makes itself.",
                    buffer.origin(), ResultLayout.BUFFER, ResultLayoutReader.COUNT_BUFFER);
              }
              buffers.add(
                  buffer.has("part_of")
                      ? storedPart(name, buffer, buffers)
                      : storage(name, buffer, sizes.withSizesOf(buffers).with(Variable.COUNT)));
            });
    return buffers;
  }

  private static Storage storedPart(String name, Field field, List<Storage> earlier) {
    Field whole = field.allowing("part_of").get("part_of");
    Optional<Storage> named =
        earlier.stream()
            .filter(
                buffer ->
                    buffer.name().equals(whole.text())
                        && buffer.followsTheDataset()
                        && !buffer.followsTheBatch())
            .findFirst();
    whole.require(named.isPresent(), "an earlier buffer whose size follows the dataset's");
    return named.orElseThrow().storedPart(name);
  }

  private Storage storage(String name, Field field, ValueReader values) {
    field.allowing("bytes", "clear", "file", "data", "per_nonce", "cache", "part_of");
    List<String> given = CONTENTS.stream().filter(field::has).toList();
    field.require(given.size() <= 1, "a buffer with at most one of " + String.join(", ", CONTENTS));
    if (given.isEmpty() || field.has("clear")) {
      boolean cleared = field.find("clear").map(Field::bool).orElse(false);
      return new Storage(
          name,
          values.expression(field.get("bytes")),
          cleared ? new Storage.Cleared(0) : new Storage.Zeroed(),
          1);
    }
    Storage.Content content =
        content(
            given.getFirst(),
            field.get(given.getFirst()),
            values.with(Variable.NONCE, Variable.TARGET));
    Expression needed =
        switch (content) {
          case Storage.DataFile file -> Expression.of(file.bytes());
          case Storage.Data data -> Expression.of(data.value().length());
          case Storage.Messages messages ->
              Expression.of("count * " + messages.template().message().length());
          case Storage.CacheTable cache -> Expression.of(cache.algorithm().cacheBytes());
          default -> throw new IllegalStateException(content.toString());
        };
    return new Storage(
        name,
        field.find("bytes").map(bytes -> values.expression(bytes).atLeast(needed)).orElse(needed),
        content,
        1);
  }

  private Storage.Content content(String kind, Field field, ValueReader values) {
    return switch (kind) {
      case "file" -> contents.data(field);
      case "data" -> new Storage.Data(values.value(field));
      case "per_nonce" -> messages(field, values);
      default -> cache(field);
    };
  }

  private Storage.Content messages(Field field, ValueReader values) {
    Template template = new Template(values.value(field), described.nonceBits());
    field.require(
        template.onlyCopiesTheNonce(
            described.trial(described.datasetMib(), Recipe.MIN_BATCH, sizes.targetBytes())),
        "a message that holds the nonce's bytes as they are, without calculating with them");
    return new Storage.Messages(template);
  }

  private Storage.Content cache(Field field) {
    boolean ofTheReference =
        field.node().asText().equals("reference")
            && described.reference() instanceof BuiltInAlgorithm;
    field.require(
        ofTheReference || field.node().isObject(),
        "\"reference\" in a pack that has one, or a family such as {\"family\": \"ethash\","
            + " \"block\": 0}");
    Algorithm algorithm =
        ofTheReference ? requireNonNull(described.reference()) : Families.algorithm(field);
    field.require(algorithm.cacheBytes() > 0, "an algorithm that has a cache");
    return new Storage.CacheTable(algorithm, true);
  }
}
