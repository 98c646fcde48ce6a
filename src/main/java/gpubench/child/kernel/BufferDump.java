package gpubench.child.kernel;

import static java.util.Objects.requireNonNull;

import gpubench.device.Device;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.ResultLayout;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.system.error.StoppedException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes a kernel's buffers to files during one launch, for {@code hash --dump}. The subfolder
 * "0-setup" has them as the first stage finds them, and each stage has a subfolder for what it
 * leaves.
 */
public final class BufferDump {
  private final HashKernel kernel;
  private final Path folder;
  private final long nonce;
  private final Map<String, Path> latestFiles = new HashMap<>();
  private @Nullable Job dumped;

  /** Dumps the launch that has that nonce. */
  public BufferDump(HashKernel kernel, Path folder, long nonce) {
    this.kernel = kernel;
    this.folder = folder;
    this.nonce = nonce;
  }

  /** Runs the job. Returns the launch that was dumped, since a job may take several. */
  public Job run(int sizeMib, Job job) {
    kernel.runObserved(
        sizeMib,
        job,
        (stagesDone, scope, digests) -> {
          long first = Expression.of("nonce").value(scope, Long.SIZE).longValue();
          int count = (int) Expression.of("count").size(scope);
          Job launch = new Job(job.header(), first, count, job.target());
          if (launch.covers(nonce)) {
            dumped = launch;
            writeAll(folder.resolve(nameOfStep(stagesDone)), scope, count, digests);
          }
        });
    return requireNonNull(dumped);
  }

  private String nameOfStep(int stagesDone) {
    List<Invocation> stages = kernel.pipeline.stages();
    String name = stagesDone == 0 ? "setup" : stages.get(stagesDone - 1).plainEntry();
    // The numbers have one length, so that the folders are listed in order.
    String number = "%0" + String.valueOf(stages.size()).length() + "d-";
    return number.formatted(stagesDone) + name.replaceAll("\\W+", "_");
  }

  private void writeAll(Path step, Scope scope, int count, Device.@Nullable Buffer digests) {
    try {
      Files.createDirectories(step);
      for (Storage storage : kernel.loaded.recipe.buffers()) {
        Optional<SplitBuffer> buffer = kernel.loaded.buffers.ifAllocated(storage.name());
        if (buffer.isPresent()) {
          write(step, storage.name(), buffer.get().parts, storage.bytes().size(scope));
        }
      }
      if (digests != null && kernel.loaded.recipe.result() instanceof ResultLayout.Digest layout) {
        long bytes = layout.placement() != null ? digests.bytes() : (long) count * layout.stride();
        write(step, ResultLayout.BUFFER, List.of(digests), bytes);
      }
    } catch (IOException e) {
      throw new StoppedException("cannot write to " + step, e, "Give --dump a folder with room.");
    }
  }

  /** A buffer that has not changed becomes a hard link, so that a dataset takes its room once. */
  private void write(Path step, String name, List<Device.Buffer> parts, long bytes)
      throws IOException {
    Path file = step.resolve(name + ".bin");
    try (OutputStream out = Files.newOutputStream(file)) {
      SplitBuffer.copy(parts, bytes, out, kernel.openDevice);
    }
    Path earlier = latestFiles.put(name, file);
    if (earlier != null && Files.mismatch(earlier, file) < 0) {
      Path link = step.resolve(name + ".link");
      try {
        Files.move(Files.createLink(link, earlier), file, StandardCopyOption.REPLACE_EXISTING);
      } catch (FileSystemException _) {
        // This file system has no hard links, so the copy stays.
      }
    }
  }
}
