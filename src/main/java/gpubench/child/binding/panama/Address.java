package gpubench.child.binding.panama;

import gpubench.device.Argument;
import gpubench.device.Handle;

/** A C pointer, or a CUDA device pointer. */
record Address(long value) implements Handle {
  static long of(Handle handle) {
    return ((Address) handle).value();
  }

  static long sizeOf(Argument argument) {
    return switch (argument) {
      case Argument.ByValue(byte[] bytes) -> bytes.length;
      case Argument.Local(int bytes) -> bytes;
      case Argument.DeviceBuffer _ -> Long.BYTES;
    };
  }
}
