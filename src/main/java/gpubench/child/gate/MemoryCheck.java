package gpubench.child.gate;

import static java.util.Objects.requireNonNull;

import gpubench.child.kernel.LaunchSize;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.SplitBuffer;
import gpubench.device.Device;
import gpubench.pack.algorithm.Reference;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import gpubench.system.error.WrongResultsException;
import java.nio.IntBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Checks every word of a pack's tables on the device. The hashes alone read too few words to find a
 * bad one.
 */
public final class MemoryCheck {
  private static final String ACTIVITY = "checking the memory";
  private static final int CACHE_CHUNK_WORDS = 1 << 18;
  private static final int DATASET_PLACES = 64;
  private static final int ITEMS_PER_PLACE = 16;
  // This limits the results of one launch to 4 MiB of the host's memory.
  private static final int MAX_ITEMS_PER_LAUNCH = 1 << 19;

  private final LoadedPack loaded;
  private final Scope scope;
  private final Map<Storage, IntBuffer> caches = new LinkedHashMap<>();
  private final long items;
  private Optional<String> firstWrongItem = Optional.empty();

  /** Builds the tables that the kernel reads, if they are not there yet. */
  public MemoryCheck(LoadedPack loaded, Pipeline kernel, int sizeMib) {
    this.loaded = loaded;
    scope = loaded.setup.prepare(kernel, sizeMib);
    long bytes = loaded.recipe.check() != null ? loaded.pack.sizeBytes(sizeMib) : 0;
    items = Math.ceilDiv(bytes, SplitBuffer.ITEM_BYTES);
    for (Storage storage : loaded.recipe.buffers()) {
      if (storage.content() instanceof Storage.CacheTable cache) {
        caches.put(storage, loaded.reference(cache.algorithm()).cache());
      }
    }
  }

  /** Returns the number of words checked, or throws a {@link WrongResultsException}. */
  public long requireIntact(String when) {
    Optional<String> difference = cacheDifference().map(word -> "cache " + word);
    difference = difference.or(() -> datasetDifference().map(word -> "dataset " + word));
    if (difference.isPresent()) {
      throw new WrongResultsException(
          "memory check %s: FAIL (%s). Either a kernel or the device has stored a wrong word. If"
              + " the pack is your own or was edited, check what its set-up kernels build at this"
              + " size, and that no kernel or tuning candidate writes to the tables. If not, %s.",
          when,
          difference.get(),
          loaded.openDevice.isCpu()
              ? "try another OpenCL runtime, and test the host's memory"
              : "undo any overclock, or use another card");
    }
    return cacheWords() + datasetWords();
  }

  long cacheWords() {
    return caches.values().stream().mapToLong(IntBuffer::capacity).sum();
  }

  /** Returns 0 for a custom pack, whose dataset the host cannot recompute. */
  long datasetWords() {
    return items * Reference.ITEM_WORDS;
  }

  Optional<String> cacheDifference() {
    Optional<String> wrong = Optional.empty();
    for (Map.Entry<Storage, IntBuffer> cache : caches.entrySet()) {
      SplitBuffer table = loaded.buffers.table(cache.getKey(), scope);
      Supplier<Optional<String>> prove = () -> proveCache(table, cache.getValue());
      String name = cache.getKey().name();
      wrong = wrong.or(() -> loaded.buffers.proveOnce(name, cache.getValue().capacity(), prove));
    }
    return wrong;
  }

  Optional<String> datasetDifference() {
    return items == 0
        ? Optional.empty()
        : loaded.buffers.proveOnce(Recipe.DATASET, datasetWords(), this::proveDataset);
  }

  /** Compares every word of the pack's cache table with the CPU reference's. */
  private Optional<String> proveCache(SplitBuffer table, IntBuffer cache) {
    Optional<String> wrong = Optional.empty();
    for (int start = 0; start < cache.capacity() && wrong.isEmpty(); start += CACHE_CHUNK_WORDS) {
      int words = Math.min(CACHE_CHUNK_WORDS, cache.capacity() - start);
      wrong = difference(table, start, cache.slice(start, words));
    }
    return wrong;
  }

  /** Compares a sample with the CPU reference, and then has the device recompute every word. */
  private Optional<String> proveDataset() {
    long lastStart = items - ITEMS_PER_PLACE;
    LongStream atRandom = loaded.openDevice.random.longs(DATASET_PLACES - 2, 0, lastStart);
    for (long start : LongStream.concat(LongStream.of(0, lastStart), atRandom).toArray()) {
      Optional<String> difference = itemsDifference(start, ITEMS_PER_PLACE);
      if (difference.isPresent()) {
        return difference;
      }
    }
    // Once is enough, since what one launch leaves has the wrong indices for any other.
    loaded.openDevice.poisonedOutput(Math.min(items, MAX_ITEMS_PER_LAUNCH) * Long.BYTES);
    LaunchSize.inSlices(items, MAX_ITEMS_PER_LAUNCH, Reference.WARP, this::checkItems);
    return firstWrongItem;
  }

  private long checkItems(long first, int count) {
    if (firstWrongItem.isPresent()) {
      return 0;
    }
    loaded.openDevice.working(ACTIVITY);
    Invocation check = requireNonNull(loaded.recipe.check());
    Scope slice = scope.with(Variable.FIRST, first).with(Variable.COUNT, count);
    Device.Buffer out = loaded.openDevice.output((long) count * Long.BYTES);
    loaded.buffers.refresh(loaded.recipe.buffersNamed(check.buffers()), slice);
    long nanos = loaded.fill().launch(check, count, slice, out).awaitNanos();
    // For each item the kernel writes the bits that differ, and then the item's own index.
    int[] results = out.read(0, 2 * count);
    int passed = 0;
    while (passed < count
        && results[2 * passed] == 0
        && results[2 * passed + 1] == first + passed) {
      passed++;
    }
    if (passed < count) {
      String word = "word " + (first + passed) * Reference.ITEM_WORDS;
      String odd = " or one of the next 15 failed the device's own check, yet reads back right";
      firstWrongItem = Optional.of(itemsDifference(first + passed, 1).orElse(word + odd));
    }
    return nanos;
  }

  private Optional<String> itemsDifference(long first, int count) {
    Reference reference = loaded.reference().orElseThrow();
    int[] expected =
        IntStream.range(0, count)
            .flatMap(i -> IntStream.of(reference.item((int) first + i)))
            .toArray();
    return difference(
        loaded.buffers.get(Recipe.DATASET), first * Reference.ITEM_WORDS, IntBuffer.wrap(expected));
  }

  private Optional<String> difference(SplitBuffer table, long firstWord, IntBuffer expected) {
    loaded.openDevice.working(ACTIVITY);
    int[] actual = table.read(firstWord * Integer.BYTES, expected.limit());
    int i = expected.mismatch(IntBuffer.wrap(actual));
    if (i < 0) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "word %s: expected %08x, got %08x", firstWord + i, expected.get(i), actual[i]));
  }
}
