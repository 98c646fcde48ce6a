package gpubench.device;

import gpubench.system.Folders;
import gpubench.system.error.Limits;
import gpubench.system.error.OutOfMemoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/**
 * Tells how much of the host's memory can be used. A CPU device and an integrated GPU take their
 * buffers from that memory, and their drivers would grant more than the host can spare.
 *
 * @param root the folder that holds proc and sys, which is "/" except in tests
 */
public record HostMemory(Path root) {
  private static final int RESERVE_DIVISOR = 16;

  /** Returns the bytes that the machine, and any container or job, can still give. */
  public long availableBytes() {
    return availableBeyond(0);
  }

  /** Returns the room to plan with on an integrated GPU, given what its driver offers. */
  public long roomForIntegratedGpu(long offeredBytes) {
    return Math.min(offeredBytes, spareBytes()) / 4 * 3;
  }

  /** Refuses an integrated GPU's buffer that would leave the host too little. */
  public void requireSpare(long bytes) {
    long spare = spareBytes();
    if (bytes > spare) {
      throw new OutOfMemoryException(
          "it shares the host's memory, of which only " + (spare >> 20) + " MiB can be spared");
    }
  }

  /** A GPU's pages cannot be swapped out, so a host that gives it the last of them freezes. */
  private long spareBytes() {
    long totalBytes = memInfoKib("MemTotal:").orElse(0) << 10;
    return availableBeyond(totalBytes / RESERVE_DIVISOR);
  }

  private long availableBeyond(long reserveBytes) {
    long machine = memInfoKib("MemAvailable:").orElse(Long.MAX_VALUE >> 10) << 10;
    long container = Long.MAX_VALUE;
    for (Path cgroup : new Limits(root).cgroups("memory")) {
      // Cached files do not count as used, since Linux drops them when memory runs short.
      long used =
          Folders.systemNumber(cgroup.resolve("memory.stat"), "(?:anon|total_rss) ").orElse(0);
      for (String file : List.of("memory.max", "memory.limit_in_bytes")) {
        long limit = Folders.systemNumber(cgroup.resolve(file), "").orElse(Long.MAX_VALUE);
        container = Math.clamp(limit - used, 0, container);
      }
    }
    return Math.clamp(machine - reserveBytes, 0, container);
  }

  private OptionalLong memInfoKib(String label) {
    return Folders.systemNumber(root.resolve("proc/meminfo"), label);
  }
}
