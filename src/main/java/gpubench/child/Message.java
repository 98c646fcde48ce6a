package gpubench.child;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import gpubench.device.DriverStatus;
import gpubench.system.Awaited;
import gpubench.system.Progress;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import org.jspecify.annotations.Nullable;

/**
 * One line from the child. Drivers print to standard output too, so a message starts with a mark.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.MINIMAL_CLASS)
public sealed interface Message {
  String MARK = "\u001egpubench ";

  /** The task has ended with this result. */
  record Returned(JsonNode value) implements Message {}

  /** The task failed. {@code cause} is the likeliest cause, if a driver's error code tells it. */
  record Threw(
      Class<? extends BenchException> kind, String text, DriverStatus.@Nullable Cause cause)
      implements Message {
    static Threw of(BenchException error, DriverStatus.@Nullable Cause cause) {
      // withMessage gives the general kind, whose constructor takes only a message.
      return new Threw(error.withMessage("").getClass(), error.getMessage(), cause);
    }

    public BenchException error() {
      try {
        return kind.getConstructor(String.class).newInstance(text);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** The task's result so far. */
  record Interim(JsonNode value) implements Message {}

  record Working(Progress.Activity activity) implements Message {}

  /** What the child waits for, and how long a silence may last from now on. */
  record Deadline(Awaited awaited, int seconds) implements Message {}

  /** The hint to show if the child now crashes or hangs. */
  record Suspect(String hint) implements Message {}

  /** A thread has entered or left an optional part, such as NVML. A slow call gets more time. */
  record Inside(String part, boolean entered, boolean slow) implements Message {}

  /** A line for the user, or for the log alone. */
  record LogLine(String text, boolean logOnly) implements Message {}

  /** The child's output has ended. Only the parent makes this. */
  record Ended() implements Message {}

  /** The opening newline ends any line that a driver left open. */
  default String toLine() {
    return "\n" + MARK + Json.tree(this) + "\n";
  }

  static Message fromLine(String line) {
    if (line.startsWith(MARK)) {
      try {
        JsonNode json = Json.parse(line.substring(MARK.length()));
        if (json.isObject()) {
          return Json.value(json, Message.class);
        }
      } catch (JsonProcessingException | IllegalArgumentException _) {
        // A driver has printed into the middle of the message.
      }
    }
    return new LogLine(line, true);
  }
}
