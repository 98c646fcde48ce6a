package gpubench.device;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A kernel argument. */
public sealed interface Argument {
  record DeviceBuffer(Handle handle) implements Argument {}

  /** Bytes passed by value. */
  @SuppressWarnings("ArrayRecordComponent") // Made for one launch and never compared.
  record ByValue(byte[] bytes) implements Argument {}

  /** Asks for that many bytes of OpenCL local memory for each group. */
  record Local(int bytes) implements Argument {}

  /** Returns the size in bytes, as the drivers want it. A buffer is passed as a pointer. */
  default long size() {
    return switch (this) {
      case ByValue(byte[] bytes) -> bytes.length;
      case Local(int bytes) -> bytes;
      case DeviceBuffer _ -> Long.BYTES;
    };
  }

  static Argument of(Device.Buffer buffer) {
    return new DeviceBuffer(buffer.handle());
  }

  static Argument u32(int value) {
    return new ByValue(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(value).array());
  }

  static Argument u64(long value) {
    return new ByValue(
        ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array());
  }
}
