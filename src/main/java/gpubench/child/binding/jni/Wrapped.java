package gpubench.child.binding.jni;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import gpubench.device.Handle;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** One of the objects in which JOCL and JCuda keep a C pointer. */
record Wrapped(Object pointer) implements Handle {
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The C call fixes the type.
  static <T> T unwrap(Handle handle) {
    return (T) ((Wrapped) handle).pointer();
  }

  /**
   * Reads words into native memory, and copies them to an array. The libraries would pin an array
   * for the whole call, so a wait for the device would block the garbage collector.
   */
  static int[] readWords(int count, Consumer<ByteBuffer> reader) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment words = arena.allocate(JAVA_INT, count);
      reader.accept(words.asByteBuffer());
      return words.toArray(JAVA_INT);
    }
  }
}
