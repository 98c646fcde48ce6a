package gpubench.child.task;

import gpubench.device.DeviceInfo;

/** Opens the device that later tasks use. */
public record Open(DeviceInfo device) implements Task.Action {
  @Override
  public void perform(DeviceContext context) {
    context.open(device);
  }
}
