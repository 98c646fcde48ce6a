/** The OpenCL lane, through the ICD loader. */
@NullMarked
package gpubench.child.opencl;

import org.jspecify.annotations.NullMarked;
