package gpubench.child.binding;

import gpubench.child.cuda.CudaBinding;
import gpubench.child.opencl.OpenClBinding;

/**
 * One way to call the native libraries of both lanes. A binding only converts arguments and passes
 * on error codes. Every decision is made in the lanes, so it is the same for both bindings.
 */
public interface Binding extends CudaBinding, OpenClBinding {}
