package gpubench.family.custom;

import gpubench.pack.Field;
import gpubench.pack.recipe.Recipe;
import gpubench.system.error.BadInputException;
import java.util.Optional;

/**
 * What a lane says of its batches. Where {@code fixed}, the kernels can hash no other number of
 * nonces.
 */
record BatchBounds(int least, int most, boolean fixed, boolean mostIsGiven) {
  static BatchBounds read(LaneFields fields, ValueReader constants) {
    Optional<Field> batch = fields.find("batch");
    if (batch.isPresent()) {
      batch
          .get()
          .require(
              fields.find("min_batch").or(() -> fields.find("max_batch")).isEmpty(),
              "left out beside min_batch or max_batch");
      int nonces = constants.number(batch.get(), 1, Recipe.HIGHEST_MAX_BATCH);
      return new BatchBounds(nonces, nonces, true, true);
    }
    int least =
        fields
            .find("min_batch")
            .map(field -> constants.number(field, 1, Recipe.MAX_BATCH))
            .orElse(1);
    Optional<Integer> most =
        fields.find("max_batch").map(field -> constants.number(field, 1, Recipe.HIGHEST_MAX_BATCH));
    if (most.isPresent()) {
      fields.get("max_batch").require(most.get() >= least, "at least min_batch, which is " + least);
    }
    return new BatchBounds(least, most.orElse(Recipe.MAX_BATCH), false, most.isPresent());
  }

  /**
   * Returns the bounds for a kernel that has the batch in a macro. {@code origin} is that kernel.
   */
  BatchBounds compiledInto(String origin) {
    if (!mostIsGiven) {
      throw new BadInputException(
          "%s has count in a macro, so its launches must all be of one size. Give the lane a"
              + " batch.",
          origin);
    }
    return new BatchBounds(most, most, true, true);
  }
}
