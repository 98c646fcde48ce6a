package gpubench.device;

import java.util.OptionalLong;

/** The functions of the C library that gpubench calls. */
public interface LibcApi {
  /** Maps anonymous memory. Returns its address, or nothing if Linux refuses. */
  OptionalLong mmap(long bytes);

  /** Ignores an error, since this call is only a hint. */
  void madvise(long address, long bytes, int advice);

  void munmap(long address, long bytes);

  /** Native code sees the new value; {@code System.getenv} does not. */
  void setenv(String name, String value);

  /** Ignores an error, which means that the process already leads a process group. */
  void setsid();
}
