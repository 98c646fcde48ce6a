package gpubench.device;

import gpubench.system.Folders;
import gpubench.system.error.Limits;
import gpubench.system.error.OutOfMemoryException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The host's memory, as the files under that root describe it. A CPU device and an integrated GPU
 * take their buffers from it, and their drivers would grant more than the host can spare.
 */
public record HostMemory(Path root) {
  private static final Pattern TOTAL = Pattern.compile("MemTotal:\\s+(\\d+) kB");
  private static final Pattern AVAILABLE = Pattern.compile("MemAvailable:\\s+(\\d+) kB");
  private static final Pattern ANONYMOUS = Pattern.compile("(?m)^(?:anon|total_rss) (\\d+)");
  private static final Pattern NUMBER = Pattern.compile("(\\d+)");
  private static final int RESERVE_DIVISOR = 16;

  /** Returns the bytes that the machine, and any container or job, can still give. */
  public long availableBytes() {
    return availableBeyond(0);
  }

  /** Returns how much to plan with on an integrated GPU whose driver offers that much. */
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
    long totalBytes = number(TOTAL, root.resolve("proc/meminfo")).orElse(0) << 10;
    return availableBeyond(totalBytes / RESERVE_DIVISOR);
  }

  private long availableBeyond(long reserveBytes) {
    long machine =
        number(AVAILABLE, root.resolve("proc/meminfo")).orElse(Long.MAX_VALUE >> 10) << 10;
    long container = Long.MAX_VALUE;
    for (Path cgroup : new Limits(root).cgroups("memory")) {
      container = Math.min(container, headroom(cgroup, "memory.max"));
      container = Math.min(container, headroom(cgroup, "memory.limit_in_bytes"));
    }
    return Math.clamp(machine - reserveBytes, 0, container);
  }

  private static long headroom(Path cgroup, String limitFile) {
    long limit = number(NUMBER, cgroup.resolve(limitFile)).orElse(Long.MAX_VALUE);
    return Math.max(0, limit - number(ANONYMOUS, cgroup.resolve("memory.stat")).orElse(0));
  }

  private static OptionalLong number(Pattern pattern, Path file) {
    Matcher matcher = pattern.matcher(Folders.systemValue(file));
    return matcher.find()
        ? OptionalLong.of(Long.parseLong(matcher.group(1)))
        : OptionalLong.empty();
  }
}
