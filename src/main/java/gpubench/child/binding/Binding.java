package gpubench.child.binding;

import gpubench.child.cuda.CudaBinding;
import gpubench.child.opencl.OpenClBinding;

/** One way to call the libraries of both lanes. */
public interface Binding extends CudaBinding, OpenClBinding {

  @Override
  String name();
}
