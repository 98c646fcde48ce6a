/**
 * The CUDA lane: the driver API, NVML, and the compilers NVRTC and nvcc. A binding makes the native
 * calls.
 */
@NullMarked
package gpubench.child.cuda;

import org.jspecify.annotations.NullMarked;
