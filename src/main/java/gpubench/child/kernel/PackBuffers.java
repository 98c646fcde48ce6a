package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Scope.Variable;
import gpubench.pack.recipe.Storage;
import gpubench.system.Words;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A pack's buffers on a device. Each is allocated and filled when a launch first needs it. */
public final class PackBuffers {
  /** The checksum that a table's first words had when they were proved right one by one. */
  private record Proof(long words, int checksum) {}

  private final LoadedPack loaded;
  private final OpenDevice openDevice;
  private final Recipe recipe;
  private final Map<String, SplitBuffer> tables = new HashMap<>();
  private final Map<String, ByteBuffer> lastData = new HashMap<>();
  private final Map<Operand.Contents, Argument> contents = new HashMap<>();
  private final Map<String, Proof> proofs = new HashMap<>();
  private long roomForRounds;

  PackBuffers(LoadedPack loaded) {
    this.loaded = loaded;
    openDevice = loaded.openDevice;
    recipe = loaded.recipe;
  }

  /** Returns a buffer that a launch has used. */
  public SplitBuffer get(String name) {
    return requireNonNull(tables.get(name), name);
  }

  Optional<SplitBuffer> ifAllocated(String name) {
    return Optional.ofNullable(tables.get(name));
  }

  /** Returns the buffer, which is allocated and filled if it is missing or too small. */
  public SplitBuffer table(Storage storage, Scope scope) {
    if (storage.content() instanceof Storage.StartOf(Storage whole)) {
      return storedPart(storage, whole, scope);
    }
    long bytes = bytesOf(storage, scope);
    SplitBuffer table = tables.get(storage.name());
    if (table == null || table.bytes < bytes) {
      free(storage.name());
      table = new SplitBuffer(openDevice, storage, bytes);
      tables.put(storage.name(), table);
      // Clearing gibibytes takes a CPU a while, so it is left out where it cannot matter.
      if (!recipe.guarantees(Guarantee.CLEAN_SETUP)) {
        table.fill(0);
      }
      if (storage.content() instanceof Storage.DataFile file) {
        table.write(file, openDevice);
      } else if (storage.content() instanceof Storage.CacheTable cache && cache.copied()) {
        table.write(loaded.reference(cache.algorithm()).cache());
      }
    }
    return table;
  }

  /** The copy is never larger than asked for, so that the kernel cannot reach the other words. */
  private SplitBuffer storedPart(Storage part, Storage whole, Scope scope) {
    long bytes = Math.max(Integer.BYTES, part.bytes().size(scope));
    if (!tables.containsKey(part.name()) || get(part.name()).bytes != bytes) {
      free(part.name());
      tables.put(part.name(), table(whole, scope).copyOfStart(openDevice, part, bytes));
    }
    return get(part.name());
  }

  /** Gives the buffers the size and any data that they must have before a launch. */
  public void refresh(List<Storage> buffers, Scope scope) {
    for (Storage storage : buffers) {
      SplitBuffer table = table(storage, scope);
      if (storage.content() instanceof Storage.Data data) {
        // A write waits for the queue, so it is left out if it would change nothing.
        ByteBuffer content = ByteBuffer.wrap(data.value().bytes(scope));
        if (!content.equals(lastData.put(storage.name(), content))) {
          table.part(0).write(0, content.array());
        }
      }
    }
  }

  /** Queues the clearing of those of the refreshed buffers that every launch must find clear. */
  void clear(List<Storage> buffers) {
    for (Storage storage : buffers) {
      if (storage.content() instanceof Storage.Cleared(int word)) {
        get(storage.name()).fill(word);
      }
    }
  }

  /** Queues the writing of any messages, into buffers that have been refreshed. */
  List<Device.Launch> writeMessages(List<Storage> buffers, Scope scope) {
    List<Device.Launch> writers = new ArrayList<>();
    for (Storage storage : buffers) {
      if (storage.content() instanceof Storage.Messages messages) {
        writers.add(openDevice.helpers.writeMessages(get(storage.name()).part(0), messages, scope));
      }
    }
    return writers;
  }

  /** Returns the operand's buffer, which is {@code result} unless it is one of the pack's. */
  Argument argument(Operand.Buffer operand, Device.@Nullable Buffer result) {
    SplitBuffer table = tables.get(operand.name());
    return Argument.of(table != null ? table.part(operand.part()) : requireNonNull(result));
  }

  /** Reads bytes back to pass them by value. That waits for the queue, so they are remembered. */
  Argument argument(Operand.Contents part) {
    if (!contents.containsKey(part)) {
      int[] words = get(part.name()).part(0).read(part.from(), part.length() / Integer.BYTES);
      contents.put(part, new Argument.ByValue(Words.bytes(words)));
    }
    return requireNonNull(contents.get(part));
  }

  void forgetContents() {
    contents.clear();
  }

  /** Names a stored part of the kernel that no longer equals the start of its whole, if any. */
  public Optional<String> changedPart(Pipeline kernel) {
    for (Storage part : recipe.buffersNamed(kernel.buffers())) {
      if (part.content() instanceof Storage.StartOf(Storage whole)) {
        long words = get(part.name()).bytes / Integer.BYTES;
        if (checksum(part.name(), words) != checksum(whole.name(), words)) {
          return Optional.of(part.name());
        }
      }
    }
    return Optional.empty();
  }

  /** Takes a checksum of the tables, and returns a test of whether they still have it. */
  public BooleanSupplier snapshotChecksum() {
    List<Invocation> setup = recipe.setup().stream().map(Recipe.SetupKernel::invocation).toList();
    List<Device.Buffer> parts = new ArrayList<>();
    for (String name : Invocation.buffersOf(setup)) {
      if (tables.containsKey(name)) {
        parts.addAll(get(name).parts);
      }
    }
    int before = openDevice.helpers.checksum(parts, Long.MAX_VALUE);
    return () -> openDevice.helpers.checksum(parts, Long.MAX_VALUE) == before;
  }

  /**
   * Returns what {@code prove} finds wrong with a table's first words. That is slow, so it is left
   * out if it has passed those words before and their checksum has not changed since.
   */
  public Optional<String> proveOnce(String name, long words, Supplier<Optional<String>> prove) {
    Proof earlier = proofs.get(name);
    if (earlier != null
        && earlier.words() >= words
        && earlier.checksum() == checksum(name, earlier.words())) {
      return Optional.empty();
    }
    // The checksum comes first, so that it cannot include a word that goes bad after its proof.
    Proof proof = new Proof(words, checksum(name, words));
    Optional<String> difference = prove.get();
    proofs.compute(name, (_, _) -> difference.isEmpty() ? proof : null);
    return difference;
  }

  private int checksum(String name, long words) {
    return openDevice.helpers.checksum(get(name).parts, words);
  }

  /** Whether the device could hold the buffers of a round, beside everything else that it holds. */
  boolean haveRoomFor(Scope round) {
    if (tables.isEmpty()) {
      // The driver, the digests and the probe need some memory too.
      long room = openDevice.device.roomBytes();
      roomForRounds = room - Math.min(room / 8, (512 << 20) + room / 64);
    }
    double total = 0;
    for (Storage storage : recipe.buffers()) {
      total += storage.bytes().function().apply(round).doubleValue();
    }
    long limit = openDevice.device.largestBufferBytes();
    return total <= roomForRounds
        && recipe.buffers().stream()
            .allMatch(storage -> bytesOf(storage, round) <= SplitBuffer.capacity(storage, limit));
  }

  /** One hash's memory must lie within one part, so all parts but the last have spare bytes. */
  private long bytesOf(Storage storage, Scope scope) {
    long bytes = storage.bytes().size(scope);
    if (!storage.followsTheBatch() || storage.parts() == 1) {
      return bytes;
    }
    long part = Long.highestOneBit(openDevice.device.largestBufferBytes());
    if (bytes <= part) {
      return bytes;
    }
    long each = storage.bytes().size(scope.with(Variable.COUNT, 1));
    long used = part / each * each;
    return used == 0 ? Long.MAX_VALUE : bytes + (bytes - 1) / used * (part - used);
  }

  /** Returns the value of {@link Variable#PART_SHIFT}. */
  int partShift() {
    IntStream shifts = tables.values().stream().mapToInt(SplitBuffer::partShift);
    return shifts.min().orElse(SplitBuffer.UNSPLIT_SHIFT);
  }

  public void free(String name) {
    Optional.ofNullable(tables.remove(name)).ifPresent(SplitBuffer::close);
    lastData.remove(name);
  }

  /** Frees the memory of any rounds, which would leave none for another pack or process. */
  public void freeRounds() {
    if (recipe.batching() == Recipe.Batching.ROUNDS) {
      freeAll();
    }
  }

  void freeAll() {
    List.copyOf(tables.keySet()).forEach(this::free);
  }
}
