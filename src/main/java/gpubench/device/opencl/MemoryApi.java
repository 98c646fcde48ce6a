package gpubench.device.opencl;

import java.util.OptionalLong;

/** The C library's calls for anonymous memory, one method each. */
public interface MemoryApi {
  /** The address, or nothing where the kernel refuses. */
  OptionalLong mmap(long bytes);

  /** Only advice, so a refusal is ignored. */
  void madvise(long address, long bytes, int advice);

  void munmap(long address, long bytes);
}
