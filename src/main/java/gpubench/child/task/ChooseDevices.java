package gpubench.child.task;

import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.GpuHardware;
import java.util.List;

/** Lists the devices that the choice stands for, and opens none. */
public record ChooseDevices(DeviceChoice choice) implements Task<List<DeviceInfo>> {

  @Override
  public List<DeviceInfo> run(DeviceContext context) {
    GpuHardware hardware = GpuHardware.ofThisMachine();
    List<DeviceInfo> devices = choice.resolve(context.cuda, context.openCl, hardware.evidence());
    choice.requireNoBetterCard(devices.getFirst(), hardware);
    return devices;
  }
}
