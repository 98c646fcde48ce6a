package gpubench.child.binding.jni;

import gpubench.child.binding.Binding;
import gpubench.child.cuda.CudaApi;
import gpubench.child.cuda.NvmlApi;
import gpubench.child.cuda.NvrtcApi;
import gpubench.child.opencl.OpenClApi;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.LibcApi;
import gpubench.device.MissingLibrary;
import java.util.Optional;

/**
 * Both lanes through JOCL and JCuda. Panama loads each driver library first: it can take a full
 * path, and says why one does not load. It also serves for NVML and libc, which those two lack.
 */
public final class JniBinding implements Binding {
  static final String NAME = "jni";
  private static final int JNVRTC_MAJOR = 12;

  private final Binding panama;

  public JniBinding(Binding panama) {
    this.panama = panama;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public CudaApi driver() {
    CudaApi loaded = panama.driver();
    Natives.JCUDA.load();
    return new JniCuda(loaded);
  }

  @Override
  public NvmlApi nvml() {
    return panama.nvml();
  }

  @Override
  public NvrtcApi nvrtc(String library) {
    NvrtcApi loaded = panama.nvrtc(library);
    if (loaded.nvrtcVersion().major() != JNVRTC_MAJOR) {
      return loaded;
    }
    Natives.JNVRTC.load();
    // JNvrtc links to the first NVRTC 12 that the process loaded, which may be another.
    NvrtcApi linked = new JniNvrtc(loaded.path());
    return linked.nvrtcVersion().equals(loaded.nvrtcVersion()) ? linked : loaded;
  }

  @Override
  public boolean prefersNvrtc(String library) {
    return library.endsWith(".so." + JNVRTC_MAJOR);
  }

  @Override
  public OpenClApi loader(String library) {
    OpenClApi loaded = panama.loader(library);
    // This call loads the drivers. A driver may bring a newer libstdc++ of its own, which it cannot
    // load once JOCL has loaded the system's.
    try {
      loaded.clGetPlatformIDs();
    } catch (DriverException | NoMemory reportedLater) {
      // The lane makes the same call through JOCL, and reports its failure.
    }
    Natives.JOCL.load();
    return new JniOpenCl(loaded.path());
  }

  @Override
  public Optional<MissingLibrary> whyNotLoaded(String library) {
    return panama.whyNotLoaded(library);
  }

  @Override
  public LibcApi libc() {
    return panama.libc();
  }
}
