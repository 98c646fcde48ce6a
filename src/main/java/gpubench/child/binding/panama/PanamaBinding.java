package gpubench.child.binding.panama;

import gpubench.child.binding.Binding;
import gpubench.child.cuda.CudaApi;
import gpubench.child.cuda.NvmlApi;
import gpubench.child.cuda.NvrtcApi;
import gpubench.child.opencl.OpenClApi;
import gpubench.device.DriverException;
import gpubench.device.LibcApi;
import gpubench.device.MissingLibrary;
import java.util.Optional;

/** Calls the drivers through Java's foreign function API, known as Panama. */
public class PanamaBinding implements Binding {
  static final String NAME = "panama";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public CudaApi driver() {
    return new PanamaCuda("libcuda.so.1");
  }

  @Override
  public NvmlApi nvml() {
    return new PanamaNvml("libnvidia-ml.so.1");
  }

  @Override
  public NvrtcApi nvrtc(String library) {
    return new PanamaNvrtc(library);
  }

  @Override
  public OpenClApi loader(String library) {
    return new PanamaOpenCl(library);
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
    return new PanamaLibc();
  }
}
