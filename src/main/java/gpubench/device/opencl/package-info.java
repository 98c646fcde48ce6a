/** The OpenCL lane, through the ICD loader. */
@NullMarked
package gpubench.device.opencl;

import org.jspecify.annotations.NullMarked;
