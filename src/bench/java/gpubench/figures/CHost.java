package gpubench.figures;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.recipe.Algorithm;
import gpubench.pack.recipe.Role;
import gpubench.system.Folders;
import gpubench.system.error.StoppedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The minimal C host of src/bench/c, built and started for one kernel on one device. */
final class CHost implements AutoCloseable {
  static final String HEADER = "00".repeat(Algorithm.HEADER_BYTES);

  /** The wall time of some launches, and the last one's first nonce and hash. */
  record Launches(long nanos, long nonce, long hash) {}

  private final Path folder = Folders.temporary();
  private final Process process;
  private long nextNonce;

  /** {@code flags} are those of gpubench's own compile. */
  CHost(Path sources, DeviceInfo device, Pack pack, Shape shape, List<String> flags)
      throws IOException {
    Shape fill = pack.shapeFor(device.features(), null);
    Path program = folder.resolve("host");
    List<String> command =
        new ArrayList<>(
            Stream.of(
                    program,
                    Files.writeString(folder.resolve("fill"), pack.source(Role.FILL, fill).text()),
                    Files.writeString(
                        folder.resolve("hash"), pack.source(Role.HONEST, shape).text()),
                    fill.groupSize(),
                    fill.noncesPerThread(),
                    shape.groupSize(),
                    shape.noncesPerThread(),
                    pack.algorithm().orElseThrow().cacheBytes() >> 20,
                    pack.datasetMib())
                .map(String::valueOf)
                .toList());
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    DeviceInfo.CompilerInfo nvrtc = device.compiler();
    if (nvrtc == null) {
      Gcc.build(program, sources.resolve("opencl.c"), "-l:libOpenCL.so.1");
      builder.command().addAll(List.of(device.name(), String.join(" ", flags)));
    } else {
      Gcc.build(program, sources.resolve("cuda.c"), nvrtc.path(), "-l:libcuda.so.1");
      builder
          .command()
          .addAll(
              List.of(
                  String.valueOf(device.index()),
                  flags.getFirst(),
                  String.valueOf(shape.l2FetchBytes())));
      builder
          .environment()
          .merge(
              "LD_LIBRARY_PATH",
              Path.of(nvrtc.path()).resolveSibling("").toString(),
              (theirs, ours) -> theirs + ":" + ours);
    }
    process = builder.start();
  }

  /** A batch of 0 times empty launches, each waited for. */
  Launches run(int batch, int launches) throws IOException {
    process.outputWriter(UTF_8).append(batch + " " + launches + " " + nextNonce + "\n").flush();
    String reply = process.inputReader(UTF_8).readLine();
    if (reply == null) {
      throw new StoppedException("the C host ended. Any lines above say why.");
    }
    String[] numbers = reply.split(" ", -1);
    long lastNonce = nextNonce + (long) batch * launches;
    nextNonce = lastNonce + batch;
    return new Launches(Long.parseLong(numbers[0]), lastNonce, Long.parseUnsignedLong(numbers[1]));
  }

  @Override
  public void close() {
    process.destroyForcibly();
    Folders.discard(folder);
  }
}
