package gpubench.child.binding.panama;

import gpubench.device.Handle;

/** A C pointer, or a CUDA device pointer. */
record Address(long value) implements Handle {
  static long of(Handle handle) {
    return ((Address) handle).value();
  }
}
