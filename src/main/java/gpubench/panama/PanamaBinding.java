package gpubench.panama;

import gpubench.device.cuda.CudaApi;
import gpubench.device.cuda.CudaBinding;
import gpubench.device.cuda.NvmlApi;
import gpubench.device.cuda.NvrtcApi;
import gpubench.device.opencl.MemoryApi;
import gpubench.device.opencl.OpenClApi;
import gpubench.device.opencl.OpenClBinding;

/** Both lanes' libraries through Panama. */
public final class PanamaBinding implements CudaBinding, OpenClBinding {
  @Override
  public String name() {
    return "panama";
  }

  @Override
  public CudaApi driver() {
    return new PanamaCuda();
  }

  @Override
  public NvmlApi nvml() {
    return new PanamaNvml();
  }

  @Override
  public NvrtcApi nvrtc(String library) {
    return new PanamaNvrtc(library);
  }

  @Override
  public OpenClApi loader() {
    return new PanamaOpenCl();
  }

  @Override
  public MemoryApi memory() {
    return new PanamaMemory();
  }
}
