package gpubench.child.opencl;

import gpubench.device.HostMemory;
import gpubench.device.LibcApi;
import gpubench.system.error.OutOfMemoryException;

/**
 * A CPU device's buffer, on 2 MiB pages. On 4 KiB pages, random reads would measure TLB misses
 * instead of the memory.
 */
final class HugePages implements AutoCloseable {
  private static final long PAGE = 2 << 20;
  private static final int MADV_HUGEPAGE = 14;

  private final LibcApi api;
  private final long mapping;
  private final long mappedBytes;

  HugePages(LibcApi api, HostMemory host, long bytes) {
    // The kernel would grant more than it has, and kill the process on first touch.
    long available = host.availableBytes();
    if (bytes > available) {
      throw new OutOfMemoryException(
          "only " + (available >> 20) + " MiB of the host's memory is free");
    }
    this.api = api;
    mappedBytes = bytes + PAGE;
    String refusal = "the host refuses to map that much memory";
    mapping = api.mmap(mappedBytes).orElseThrow(() -> new OutOfMemoryException(refusal));
    api.madvise(mapping, mappedBytes, MADV_HUGEPAGE);
  }

  long address() {
    return Math.ceilDiv(mapping, PAGE) * PAGE;
  }

  @Override
  public void close() {
    api.munmap(mapping, mappedBytes);
  }
}
