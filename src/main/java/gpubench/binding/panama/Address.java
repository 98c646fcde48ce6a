package gpubench.binding.panama;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gpubench.device.Argument;
import gpubench.device.Handle;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A C pointer, or a CUDA device pointer. */
record Address(long value) implements Handle {
  static long of(Handle handle) {
    return ((Address) handle).value();
  }

  /** The bytes of a kernel argument, as C takes a pointer to them. */
  static MemorySegment pointerTo(Argument argument, Arena arena) {
    return switch (argument) {
      case Argument.Memory(Handle handle) -> arena.allocateFrom(JAVA_LONG, of(handle));
      case Argument.Value(byte[] bytes) ->
          arena.allocate(bytes.length, Long.BYTES).copyFrom(MemorySegment.ofArray(bytes));
    };
  }
}
