package gpubench.device.opencl;

import gpubench.Failure;
import gpubench.device.LibcApi;
import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Host memory for a CPU device. On 4 KiB pages, random reads would measure the TLB instead. */
final class HugePages implements AutoCloseable {
  private static final long PAGE = 2 << 20;
  private static final int MADV_HUGEPAGE = 14;
  private static final Pattern AVAILABLE = Pattern.compile("MemAvailable:\\s+(\\d+) kB");
  private static final Pattern ANONYMOUS = Pattern.compile("(?m)^(?:anon|total_rss) (\\d+)");

  private final LibcApi api;
  private final long mapping;
  private final long mappedBytes;

  HugePages(LibcApi api, long bytes) {
    // The kernel would grant more than it has, and kill the process on first touch.
    long available = available(Path.of("/"));
    if (bytes > available) {
      throw Failure.OUT_OF_MEMORY.error(
          "only " + (available >> 20) + " MiB of the host's memory is free");
    }
    this.api = api;
    mappedBytes = bytes + PAGE;
    mapping =
        api.mmap(mappedBytes)
            .orElseThrow(
                () -> Failure.OUT_OF_MEMORY.error("the host refuses to map that much memory"));
    api.madvise(mapping, mappedBytes, MADV_HUGEPAGE);
  }

  long address() {
    return Math.ceilDiv(mapping, PAGE) * PAGE;
  }

  @Override
  public void close() {
    api.munmap(mapping, mappedBytes);
  }

  /** The bytes that the machine, and the container if there is one, can still give. */
  static long available(Path root) {
    Path cgroup = root.resolve("sys/fs/cgroup");
    long machine =
        number(AVAILABLE, root.resolve("proc/meminfo")).orElse(Long.MAX_VALUE >> 10) << 10;
    return Math.min(
        machine,
        Math.min(
            headroom(cgroup, "memory.max"),
            headroom(cgroup.resolve("memory"), "memory.limit_in_bytes")));
  }

  private static long headroom(Path cgroup, String limitFile) {
    long limit =
        number(Pattern.compile("(\\d+)"), cgroup.resolve(limitFile)).orElse(Long.MAX_VALUE);
    return Math.max(0, limit - number(ANONYMOUS, cgroup.resolve("memory.stat")).orElse(0));
  }

  private static OptionalLong number(Pattern pattern, Path file) {
    Matcher matcher = pattern.matcher(Folders.systemValue(file));
    return matcher.find()
        ? OptionalLong.of(Long.parseLong(matcher.group(1)))
        : OptionalLong.empty();
  }
}
