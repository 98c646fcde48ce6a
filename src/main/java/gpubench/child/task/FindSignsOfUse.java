package gpubench.child.task;

import gpubench.child.kernel.Watchdog;
import gpubench.device.DeviceInfo;
import gpubench.system.Awaited;
import java.util.List;

/** Says what shows a card to be in use. It must come before {@link Open}, which takes memory. */
public record FindSignsOfUse(DeviceInfo device) implements Task<List<String>> {
  @Override
  public List<String> run(DeviceContext context) {
    // Otherwise NVML would have to start the card, and it has far less time for that.
    context.lane(device.lane()).startDriver();
    context.supervisor.expect(Awaited.SENSORS, Watchdog.COMPILE_SECONDS);
    List<String> signs =
        context
            .monitor(device)
            .map(card -> card.signsOfUse(device.memoryMib(), context.progress::note))
            .orElse(List.of());
    context.supervisor.expect(Awaited.DRIVER, Watchdog.COMPILE_SECONDS);
    return signs;
  }
}
