package gpubench.child.binding;

import static java.lang.foreign.MemorySegment.NULL;

import gpubench.child.binding.Library.Address;
import gpubench.child.cuda.CudaApi;
import gpubench.child.cuda.CudaStatus;
import gpubench.child.cuda.NvmlApi;
import gpubench.child.cuda.NvrtcApi;
import gpubench.child.opencl.OpenClApi;
import gpubench.child.opencl.OpenClStatus;
import gpubench.device.DriverException;
import gpubench.device.LibcApi;
import gpubench.device.MissingLibrary;
import gpubench.system.Folders;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;

/** Calls the drivers through Java's foreign function API, known as Panama. */
public class PanamaBinding implements Binding {
  private static final String NAME = "panama";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public CudaApi driver() {
    return new PanamaCuda(Library.load("libcuda.so.1", CudaStatus::check));
  }

  @Override
  public NvmlApi nvml() {
    return new PanamaNvml(Library.load("libnvidia-ml.so.1", NvmlApi.Status::check));
  }

  @Override
  public NvrtcApi nvrtc(String library) {
    NvrtcApi nvrtc = new PanamaNvrtc(Library.load(library, DriverException::requireZero), NAME);
    // NVRTC opens its builtins by bare name, which fails in a folder off the loader's path.
    Path folder = Path.of(nvrtc.path()).toAbsolutePath().resolveSibling("");
    for (Path builtins : Folders.list(folder, "libnvrtc-builtins.so." + nvrtc.nvrtcVersion())) {
      Library.load(builtins.toString(), DriverException::requireZero);
    }
    return nvrtc;
  }

  @Override
  public OpenClApi loader(String library) {
    return new PanamaOpenCl(Library.load(library, OpenClStatus::check));
  }

  @Override
  public Optional<MissingLibrary> whyNotLoaded(String library) {
    try {
      Library.load(library, DriverException::requireZero);
      return Optional.empty();
    } catch (MissingLibrary e) {
      return Optional.of(e);
    }
  }

  @Override
  public LibcApi libc() {
    return new Libc(Library.libc());
  }

  /** The C library that the JVM itself uses. */
  private record Libc(Library libc) implements LibcApi {
    private static final int PROT_READ_WRITE = 0x3;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
    private static final long MAP_FAILED = -1;

    @Override
    public OptionalLong mmap(long bytes) {
      long address =
          libc.pointer("mmap", NULL, bytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0L);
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
}
