package gpubench.device;

import java.util.OptionalLong;

/** The C library, one method for each call. */
public interface LibcApi {
  /** Anonymous memory: the address, or nothing where the kernel refuses. */
  OptionalLong mmap(long bytes);

  /** Ignores a refusal, since this is only advice. */
  void madvise(long address, long bytes, int advice);

  void munmap(long address, long bytes);

  /** Native code sees the new value; {@code System.getenv} does not. */
  void setenv(String name, String value);

  /** A refusal is ignored: it means that the process leads a group already. */
  void setsid();
}
