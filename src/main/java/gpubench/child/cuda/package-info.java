/** The CUDA lane: the driver API, NVRTC and nvcc. */
@NullMarked
package gpubench.child.cuda;

import org.jspecify.annotations.NullMarked;
