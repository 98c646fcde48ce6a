package gpubench.binding;

import gpubench.device.cuda.CudaBinding;
import gpubench.device.opencl.OpenClBinding;

/** One way to call the libraries of both lanes. */
public interface Binding extends CudaBinding, OpenClBinding {
  /** The bindings there are. */
  enum Name {
    PANAMA,
    JNI
  }

  @Override
  String name();
}
