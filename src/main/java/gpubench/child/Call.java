package gpubench.child;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.task.DeviceContext;
import gpubench.task.Task;
import gpubench.text.Json;

/** One line to the child: a task, and the name of its class. */
record Call(String type, JsonNode fields) {
  /** Frees the device. */
  record Close() implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      context.close();
    }
  }

  static Call of(Task<?> task) {
    return new Call(task.getClass().getName(), Json.tree(task));
  }

  Task<?> task() throws ClassNotFoundException {
    return Json.value(fields, Class.forName(type).asSubclass(Task.class));
  }
}
