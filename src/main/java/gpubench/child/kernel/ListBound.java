package gpubench.child.kernel;

import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Variable;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds a list that has no bound, in a buffer with room for the overflow, before any loose target
 * could do harm.
 */
public final class ListBound {
  private ListBound() {}

  public static Optional<String> overflow(FoundList list, int batch) {
    HashKernel kernel = list.kernel();
    ResultLayout.Found layout = list.layout();

    int count = kernel.wholeGroups((int) Math.min(batch, layout.slots(kernel.wholeGroups(1)) + 1));
    if (layout.slots(count) >= count) {
      return Optional.empty();
    }
    Buffers buffers = kernel.loaded.setup().buffers();
    Storage declared = kernel.loaded.recipe().buffer(ResultLayout.BUFFER).orElseThrow();
    Scope scope =
        kernel
            .loaded
            .setup()
            .prepare(kernel.pipeline, list.datasetMib())
            .with(Variable.COUNT, count);
    long end = Math.ceilDiv(declared.bytes().size(scope), Integer.BYTES) * Integer.BYTES;
    // An overflow may replace the count with a nonce, so the nonces are small and there is room for
    // twice as many.
    long room = 2L * count * layout.stride();
    buffers.table(
        new Storage(ResultLayout.BUFFER, Expression.of(end + room), declared.content(), 1), scope);
    FoundList.Hits hits =
        list.run(
            new Job(kernel.loaded.pack().vectors().header(), 0, count, layout.easiestTarget()));
    boolean pastTheEnd =
        IntStream.of(list.list().read(end, (int) Math.min(room, 1 << 24) / Integer.BYTES))
            .anyMatch(word -> word != 0);
    boolean intoTheCount =
        layout.countAt() > layout.firstAt()
            && hits.count() != count
            && hits.count() >= layout.slots(count);
    buffers.free(declared);
    return Optional.of(
            String.format(
                "the list overflowed: given %s hits, the kernel wrote past its capacity of %s; add"
                    + " \"when_full\": \"overflow\" to found",
                count, layout.slots(count)))
        .filter(_ -> pastTheEnd || intoTheCount);
  }
}
