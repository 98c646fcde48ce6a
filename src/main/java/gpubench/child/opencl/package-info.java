/** The OpenCL lane, through the ICD loader. A binding makes the native calls. */
@NullMarked
package gpubench.child.opencl;

import org.jspecify.annotations.NullMarked;
