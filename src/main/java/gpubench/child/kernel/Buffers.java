package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.pack.recipe.Guarantee;
import gpubench.pack.recipe.Operand;
import gpubench.pack.recipe.Pipeline;
import gpubench.pack.recipe.Recipe;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.pack.recipe.Variable;
import gpubench.system.Words;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A pack's buffers on a device, each allocated and filled when a launch first needs it. */
public final class Buffers implements AutoCloseable {
  private final LoadedPack loaded;
  private final OpenDevice openDevice;
  private final Map<String, SplitBuffer> tables = new HashMap<>();
  private final Map<String, ByteBuffer> lastData = new HashMap<>();

  private final Map<Operand.Contents, Argument> contents = new HashMap<>();

  private long roomForRounds;

  Buffers(LoadedPack loaded) {
    this.loaded = loaded;
    openDevice = loaded.openDevice();
  }

  /** Updates the named buffers, and returns them as arguments. The caller owns {@code result}. */
  public Function<Operand.Buffer, Argument> forLaunch(
      Collection<String> names, Scope scope, Device.@Nullable Buffer result) {
    names.forEach(
        name -> loaded.recipe().buffer(name).ifPresent(storage -> refresh(storage, scope)));
    return operand ->
        Argument.of(
            tables.containsKey(operand.name())
                ? get(operand.name()).part(operand.part())
                : requireNonNull(result));
  }

  /** Queues the writing of the messages, into buffers that {@link #forLaunch} has made. */
  List<Device.Launch> writeMessages(Pipeline pipeline, Scope scope) {
    List<Device.Launch> writers = new ArrayList<>();
    for (Storage storage : loaded.recipe().buffers()) {
      if (storage.content() instanceof Storage.Messages messages
          && pipeline.buffers().contains(storage.name())) {
        writers.add(
            openDevice
                .messageWriter()
                .write(get(storage.name()).part(0), messages.template(), scope));
      }
    }
    return writers;
  }

  /** A read waits for the queue, so it is made once for each set-up. */
  Argument contents(Operand.Contents part) {
    return contents.computeIfAbsent(
        part,
        _ ->
            new Argument.ByValue(
                Words.bytes(
                    get(part.name()).part(0).read(part.from(), part.length() / Integer.BYTES))));
  }

  void forgetContents() {
    contents.clear();
  }

  /** Returns a buffer that a launch has used. */
  public SplitBuffer get(String name) {
    return requireNonNull(tables.get(name), name);
  }

  public SplitBuffer table(Storage storage, Scope scope) {
    long bytes = bytesOf(storage, scope);
    SplitBuffer table = tables.get(storage.name());
    if (storage.content() instanceof Storage.StartOf(Storage whole)) {
      return storedPart(storage, whole, scope);
    }
    if (table == null || table.bytes() < bytes) {
      free(storage);
      table = new SplitBuffer(openDevice, storage, bytes);
      tables.put(storage.name(), table);
      // Clearing gibibytes takes a CPU a while, so it is left out where it cannot matter.
      if (!loaded.recipe().guarantees(Guarantee.CLEAN_SETUP)) {
        table.fill(0);
      }
      if (storage.content() instanceof Storage.DataFile file) {
        table.write(file, openDevice.progress());
      } else if (storage.content() instanceof Storage.CacheTable cache && cache.copied()) {
        table.write(loaded.reference(cache.algorithm()).cache());
      }
    }
    return table;
  }

  /** The copy is never larger than asked for, so that the rest is out of a kernel's reach. */
  private SplitBuffer storedPart(Storage part, Storage whole, Scope scope) {
    long bytes = Math.max(Integer.BYTES, part.bytes().size(scope));
    if (!tables.containsKey(part.name()) || get(part.name()).bytes() != bytes) {
      free(part);
      tables.put(part.name(), table(whole, scope).copyOfStart(openDevice, part, bytes));
    }
    return get(part.name());
  }

  /** Says which of the kernel's stored parts no longer equals the start of its whole, if any. */
  public Optional<String> changedPart(Pipeline kernel) {
    return loaded.recipe().storedParts(kernel).stream()
        .filter(
            part -> {
              SplitBuffer copy = get(part.name());
              long words = copy.bytes() / Integer.BYTES;
              return part.content() instanceof Storage.StartOf(Storage whole)
                  && openDevice.checks().checksum(copy.parts(), words)
                      != openDevice.checks().checksum(get(whole.name()).parts(), words);
            })
        .map(Storage::name)
        .findFirst();
  }

  /** Whether the device could hold the buffers of a round, beside all else that it holds. */
  boolean haveRoomFor(Scope round) {
    if (tables.isEmpty()) {
      // The driver, the digests and the probe need some too.
      long room = openDevice.device().roomBytes();
      roomForRounds = room - Math.min(room / 8, (512 << 20) + room / 64);
    }
    long limit = openDevice.device().largestBufferBytes();
    List<Storage> all = loaded.recipe().buffers();
    return all.stream()
                .mapToDouble(storage -> storage.bytes().function().apply(round).doubleValue())
                .sum()
            <= roomForRounds
        && all.stream()
            .allMatch(storage -> bytesOf(storage, round) <= SplitBuffer.capacity(storage, limit));
  }

  /** Frees the memory of any rounds, which would leave none for another pack or process. */
  public void freeRounds() {
    if (loaded.recipe().batching() == Recipe.Batching.ROUNDS) {
      close();
    }
  }

  /** No hash's own memory may straddle two parts, so each part but the last has some to spare. */
  private long bytesOf(Storage storage, Scope scope) {
    long bytes = storage.bytes().size(scope);
    if (!storage.followsTheBatch() || storage.parts() == 1) {
      return bytes;
    }
    long part = Long.highestOneBit(openDevice.device().largestBufferBytes());
    if (bytes <= part) {
      return bytes;
    }
    long each = storage.bytes().size(scope.with(Variable.COUNT, 1));
    long used = part / each * each;
    return used == 0 ? Long.MAX_VALUE : bytes + (bytes - 1) / used * (part - used);
  }

  /** Returns the parts of the tables that set-up kernels built, which no hash should change. */
  List<Device.Buffer> parts() {
    return loaded.recipe().setup().stream()
        .flatMap(kernel -> kernel.invocation().buffers().stream())
        .distinct()
        .filter(tables::containsKey)
        .flatMap(name -> get(name).parts().stream())
        .toList();
  }

  int partShift() {
    return tables.values().stream()
        .mapToInt(SplitBuffer::partShift)
        .min()
        .orElse(SplitBuffer.UNSPLIT_SHIFT);
  }

  void free(Storage storage) {
    Optional.ofNullable(tables.remove(storage.name())).ifPresent(SplitBuffer::close);
    lastData.remove(storage.name());
  }

  @Override
  public void close() {
    tables.values().forEach(SplitBuffer::close);
    tables.clear();
    lastData.clear();
  }

  private void refresh(Storage storage, Scope scope) {
    SplitBuffer table = table(storage, scope);
    if (storage.content() instanceof Storage.Cleared(int word)) {
      table.fill(word);
    } else if (storage.content() instanceof Storage.Data data) {
      // A write waits for the queue, so it is left out where it would change nothing.
      ByteBuffer content = ByteBuffer.wrap(data.value().bytes(scope));
      if (!content.equals(lastData.put(storage.name(), content))) {
        table.part(0).write(0, content.array());
      }
    }
  }
}
