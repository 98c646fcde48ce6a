package gpubench.family.custom;

import gpubench.device.Lane;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
import gpubench.recipe.Recipe;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A lane's part of the manifest. Fields that it lacks are taken from the top level. */
record LaneFields(Lane.Name lane, Field own, Field shared) {
  static final List<String> NAMES =
      List.of(
          "sources",
          "includes",
          "defines",
          "options",
          "group_size",
          "nonces_per_thread",
          "tuning",
          "inline_tuning",
          "min_batch",
          "max_batch",
          "buffers",
          "setup",
          "hash",
          "inline",
          "digest",
          "found");

  LaneFields {
    own.allowing(
        lane == Lane.Name.CUDA
            ? Stream.concat(NAMES.stream(), Stream.of("compiler")).toList()
            : NAMES);
  }

  Optional<Field> find(String name) {
    return own.find(name).or(() -> shared.find(name));
  }

  Field get(String name) {
    return find(name).orElseGet(() -> own.get(name));
  }

  int minBatch() {
    return find("min_batch")
        .map(field -> field.integer(Recipe.MIN_BATCH, Recipe.MAX_BATCH))
        .orElse(Recipe.MIN_BATCH);
  }

  int maxBatch() {
    return find("max_batch")
        .map(field -> field.integer(minBatch(), Recipe.HIGHEST_MAX_BATCH))
        .orElse(Recipe.MAX_BATCH);
  }

  List<Field> list(String name) {
    return find(name).map(field -> field.items(0, PackContents.MAX_ENTRIES)).orElse(List.of());
  }
}
