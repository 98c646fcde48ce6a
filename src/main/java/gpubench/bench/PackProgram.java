package gpubench.bench;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.Text;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** One of a pack's programs, loaded on a device. It alone knows the entry points' signatures. */
final class PackProgram implements AutoCloseable {
  static final String HASH_ENTRY = "hash_nonces";
  private static final int LINE_WORDS = 16;

  private final WatchedProgram program;
  private final Shape shape;

  private final String hashEntry;

  private final long buildNanos;
  private final String mainEntry;

  /** What a hash kernel reads: the dataset, or for the inline kernel the cache. */
  record Table(Device.Buffer buffer, int datasetWords, int cacheLines) {}

  /** {@code hashEntry} renames the hash kernel, which makes a source that no cache has seen. */
  PackProgram(
      Device device, Watchdog watchdog, Pack pack, Pack.Unit unit, Shape shape, String hashEntry) {
    long start = System.nanoTime();
    program =
        new WatchedProgram(
            device, watchdog, title(pack, unit), source(pack, unit, shape, hashEntry));
    this.shape = shape;
    this.hashEntry = hashEntry;
    try (Device.Buffer scratch = device.allocate(LINE_WORDS * Integer.BYTES)) {
      launchEmpty(pack, unit, scratch);
    } catch (BenchException e) {
      if (e.failure() == Failure.COMPILE_ERROR) {
        program.close();
      }
      throw e;
    }
    buildNanos = System.nanoTime() - start;
    mainEntry = unit == Pack.Unit.FILL ? "fill_dataset" : hashEntry;
  }

  /** Compiling and loading. */
  double buildMs() {
    return buildNanos / 1e6;
  }

  Device.Binary binary() {
    return program.binary(mainEntry);
  }

  static String title(Pack pack, Pack.Unit unit) {
    return "the " + Text.word(unit) + " kernel of pack " + pack.name();
  }

  static String source(Pack pack, Pack.Unit unit, Shape shape, String hashEntry) {
    String renaming =
        hashEntry.equals(HASH_ENTRY) ? "" : "#define " + HASH_ENTRY + " " + hashEntry + "\n";
    return renaming + pack.source(unit, shape);
  }

  Device.Launch fillCache(Device.Buffer cache, int firstChain, int count) {
    return launch("fill_cache", count, Argument.of(cache), Argument.u32(firstChain));
  }

  Device.Launch fillDataset(
      Device.Buffer dataset, Device.Buffer cache, int cacheLines, int firstItem, int count) {
    return launch(
        "fill_dataset",
        count,
        Argument.of(dataset),
        Argument.of(cache),
        Argument.u32(cacheLines),
        Argument.u32(firstItem));
  }

  Device.Launch checkDataset(
      Device.Buffer out,
      Device.Buffer dataset,
      Device.Buffer cache,
      int cacheLines,
      int firstItem,
      int count) {
    return launch(
        "check_dataset",
        count,
        Argument.of(out),
        Argument.of(dataset),
        Argument.of(cache),
        Argument.u32(cacheLines),
        Argument.u32(firstItem));
  }

  Device.Launch hash(Device.Buffer out, Table table, String header, long firstNonce, int count) {
    return launch(
        hashEntry,
        count,
        Argument.of(out),
        Argument.of(table.buffer()),
        Argument.u32(table.datasetWords()),
        Argument.u32(table.cacheLines()),
        new Argument.Value(HexFormat.of().parseHex(header)),
        Argument.u64(firstNonce));
  }

  @Override
  public void close() {
    program.close();
  }

  // Drivers put off part of the compiling and loading until the first launch.
  private void launchEmpty(Pack pack, Pack.Unit unit, Device.Buffer scratch) {
    if (unit != Pack.Unit.FILL) {
      hash(scratch, new Table(scratch, LINE_WORDS, 1), pack.vectors().header(), 0, 0).awaitNanos();
      return;
    }
    if (pack.parameters().hasCache()) {
      fillCache(scratch, 0, 0).awaitNanos();
    }
    fillDataset(scratch, scratch, 1, 0, 0).awaitNanos();
    checkDataset(scratch, scratch, scratch, 1, 0, 0).awaitNanos();
  }

  // Every entry point takes the number of lanes as its last argument.
  private Device.Launch launch(String entry, int lanes, Argument... leading) {
    int groups = Math.max(1, Math.ceilDiv(lanes, shape.groupSize() * shape.lanesPerThread()));
    List<Argument> arguments =
        Stream.concat(Stream.of(leading), Stream.of(Argument.u32(lanes))).toList();
    return program.launch(entry, groups, shape.groupSize(), arguments);
  }
}
