package gpubench.bench;

import gpubench.Words;
import gpubench.device.Argument;
import gpubench.device.Device;
import gpubench.recipe.Expression;
import gpubench.recipe.Scope;
import gpubench.recipe.Template;
import gpubench.recipe.Value;
import java.util.List;

/**
 * Writes one message for each nonce on the device itself, since a host could not keep up with a
 * card.
 */
final class MessageWriter implements AutoCloseable {
  private static final int GROUP_SIZE = 64;
  private static final Value NONCE = Value.u64("nonce");
  private static final Expression COUNT = Expression.of("count");

  private final Workspace workspace;
  private final WatchedProgram program;

  MessageWriter(Workspace workspace) {
    this.workspace = workspace;
    program =
        WatchedProgram.helper(workspace, "the message writer", "custom/messages.c", GROUP_SIZE);
  }

  void write(Device.Buffer messages, Template template, Scope scope) {
    int[] codes = template.codes(scope);
    long words = COUNT.size(scope) * codes.length / Integer.BYTES;
    try (Device.Buffer coded =
        workspace.allocate("message template", (long) codes.length * Integer.BYTES)) {
      coded.write(0, Words.bytes(codes));
      program
          .launch(
              "write_messages",
              (int) Math.ceilDiv(words, GROUP_SIZE),
              GROUP_SIZE,
              0,
              List.of(
                  Argument.of(messages),
                  Argument.of(coded),
                  Argument.u32(codes.length),
                  new Argument.Value(NONCE.bytes(scope)),
                  Argument.u64(words)))
          .awaitNanos();
    }
  }

  @Override
  public void close() {
    program.close();
  }
}
