package gpubench.child.binding.panama;

import gpubench.child.binding.panama.Library.Address;
import gpubench.device.LibcApi;
import java.lang.foreign.MemorySegment;
import java.util.OptionalLong;

/** The C library that the JVM itself uses. */
final class PanamaLibc implements LibcApi {
  private static final int PROT_READ_WRITE = 0x3;
  private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
  private static final long MAP_FAILED = -1;

  private final Library libc = Library.libc();

  @Override
  public OptionalLong mmap(long bytes) {
    long address =
        libc.pointer(
            "mmap", MemorySegment.NULL, bytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0L);
    return address == MAP_FAILED ? OptionalLong.empty() : OptionalLong.of(address);
  }

  @Override
  public void madvise(long address, long bytes, int advice) {
    libc.status("madvise", new Address(address), bytes, advice);
  }

  @Override
  public void munmap(long address, long bytes) {
    libc.call("munmap", new Address(address), bytes);
  }

  @Override
  public void setenv(String name, String value) {
    libc.call("setenv", name, value, 1);
  }

  @Override
  public void setsid() {
    libc.status("setsid");
  }
}
