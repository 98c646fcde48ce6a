package gpubench.figures;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Shape;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.recipe.Role;
import gpubench.system.Folders;
import gpubench.system.error.StoppedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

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
    Path fillSource =
        Files.writeString(folder.resolve("fill"), pack.source(Role.FILL, fill).text());
    Path hashSource =
        Files.writeString(folder.resolve("hash"), pack.source(Role.HONEST, shape).text());
    List<Object> command = new ArrayList<>(List.of(program, fillSource, hashSource));
    Collections.addAll(command, fill.groupSize(), fill.noncesPerThread());
    Collections.addAll(command, shape.groupSize(), shape.noncesPerThread());
    Collections.addAll(command, pack.algorithm().orElseThrow().cacheBytes() >> 20, pack.sizeMib());
    ProcessBuilder builder = new ProcessBuilder().redirectError(ProcessBuilder.Redirect.INHERIT);
    DeviceInfo.CompilerInfo nvrtc = device.compiler();
    if (nvrtc == null) {
      gcc(program, sources.resolve("opencl.c"), "-l:libOpenCL.so.1");
      Collections.addAll(command, device.name(), String.join(" ", flags));
    } else {
      gcc(program, sources.resolve("cuda.c"), nvrtc.path(), "-l:libcuda.so.1");
      Collections.addAll(command, device.index(), flags.getFirst(), shape.l2FetchBytes());
      append(builder, "LD_LIBRARY_PATH", Path.of(nvrtc.path()).resolveSibling("").toString());
    }
    process = builder.command(command.stream().map(String::valueOf).toList()).start();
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

  private static void gcc(Path program, Path source, String... libraries) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("gcc", "-O2", "-o", program.toString(), source.toString()).inheritIO();
    builder.command().addAll(List.of(libraries));
    // In a container, only the loader's path leads to the driver.
    append(builder, "LIBRARY_PATH", System.getenv().getOrDefault("LD_LIBRARY_PATH", ""));
    if (builder.start().onExit().join().exitValue() != 0) {
      throw new IOException("gcc could not build " + source);
    }
  }

  private static void append(ProcessBuilder builder, String pathVariable, String folders) {
    builder.environment().merge(pathVariable, folders, (theirs, ours) -> theirs + ":" + ours);
  }
}
