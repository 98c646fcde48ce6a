package gpubench.child.kernel;

import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.device.Grid;
import gpubench.pack.Field;
import gpubench.pack.recipe.Expression;
import gpubench.pack.recipe.Operand.Value;
import gpubench.pack.recipe.Scope;
import gpubench.pack.recipe.Storage;
import gpubench.system.Words;
import java.nio.IntBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Writes each nonce's input message on the device, since the host could not keep up with a GPU. */
final class MessageWriter implements AutoCloseable {
  private static final int GROUP_SIZE = 64;
  private static final int TEMPLATES_KEPT = Field.MAX_ENTRIES;
  private static final Value NONCE = Value.u64("nonce");
  private static final Expression COUNT = Expression.of("count");

  private final OpenDevice openDevice;
  private final WatchedProgram program;
  private final SequencedMap<IntBuffer, Device.Buffer> templates = new LinkedHashMap<>();

  MessageWriter(OpenDevice openDevice) {
    this.openDevice = openDevice;
    program =
        WatchedProgram.helper(openDevice, "the message writer", "custom/messages.c", GROUP_SIZE);
  }

  /** Queues the writing. Only a new template, as for another header, waits for the device. */
  Device.Launch write(Device.Buffer messages, Storage.Messages template, Scope scope) {
    int[] codes = template.codes(scope);
    long words = Math.ceilDiv(COUNT.size(scope) * codes.length, Integer.BYTES);
    return program.launch(
        "write_messages",
        Grid.line((int) Math.ceilDiv(words, GROUP_SIZE), GROUP_SIZE),
        List.of(
            Argument.of(messages),
            Argument.of(stored(codes)),
            Argument.u32(codes.length),
            new Argument.ByValue(NONCE.bytes(scope)),
            Argument.u64(words)));
  }

  @Override
  public void close() {
    templates.values().forEach(Device.Buffer::close);
    program.close();
  }

  private Device.Buffer stored(int[] codes) {
    IntBuffer key = IntBuffer.wrap(codes);
    Device.Buffer buffer = templates.get(key);
    if (buffer == null) {
      if (templates.size() == TEMPLATES_KEPT) {
        templates.pollFirstEntry().getValue().close();
      }
      buffer = openDevice.allocate("message template", (long) codes.length * Integer.BYTES);
      buffer.write(0, Words.bytes(codes));
    }
    templates.putLast(key, buffer);
    return buffer;
  }
}
