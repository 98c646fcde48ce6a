/** The CUDA lane: the driver API, NVRTC and nvcc. */
@NullMarked
package gpubench.device.cuda;

import org.jspecify.annotations.NullMarked;
