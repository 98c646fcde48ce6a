package gpubench.family.custom;

import gpubench.device.Lane;
import gpubench.pack.Field;
import gpubench.pack.PackContents;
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
          "threads_per_nonce",
          "tuning",
          "inline_tuning",
          "batch",
          "min_batch",
          "max_batch",
          "buffers",
          "setup",
          "hash",
          "inline",
          "partial",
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

  /** Returns the kernels of a hash: the field's list, or the field itself. */
  static List<Field> stages(Field hash) {
    return hash.node().isArray() ? hash.items(1, PackContents.MAX_ENTRIES) : List.of(hash);
  }

  List<Field> list(String name) {
    return find(name).map(field -> field.items(0, PackContents.MAX_ENTRIES)).orElse(List.of());
  }
}
