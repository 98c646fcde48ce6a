package gpubench.child;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.child.task.DeviceContext;
import gpubench.child.task.Task;
import gpubench.text.Json;

/** One line to the child: a task, and the name of its class. */
public record Call(String type, JsonNode fields) {
  /** Frees the device. */
  public record Close() implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      context.close();
    }
  }

  public static Call of(Task<?> task) {
    return new Call(task.getClass().getName(), Json.tree(task));
  }

  Task<?> task() throws ClassNotFoundException {
    return Json.value(fields, Class.forName(type).asSubclass(Task.class));
  }
}
