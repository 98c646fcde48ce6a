package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.Watchdog;
import gpubench.child.sensors.Monitor;
import gpubench.device.CudaCard;
import gpubench.device.Device;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Feature;
import gpubench.device.GpuHardware;
import gpubench.device.Lane;
import gpubench.system.Awaited;
import gpubench.system.OptionalParts;
import gpubench.system.error.UnavailableException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tasks that find, open and close a device. */
public final class DeviceTasks {
  private DeviceTasks() {}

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

  /** Lists the signs that somebody else uses the card. {@link Open} takes memory, so ask first. */
  public record FindSignsOfUse(DeviceInfo device) implements Task<List<String>> {
    @Override
    public List<String> run(DeviceContext context) {
      // Otherwise NVML would have to start the card, and it has far less time for that.
      context.lane(device.lane()).startDriver();
      context.supervisor.expect(Awaited.SENSORS, Watchdog.COMPILE_SECONDS);
      Monitor card = context.monitor(device).orElse(null);
      List<String> signs =
          card == null ? List.of() : card.signsOfUse(device.memoryMib(), context.progress::note);
      context.supervisor.expect(Awaited.DRIVER, Watchdog.COMPILE_SECONDS);
      return signs;
    }
  }

  /** Opens the device that later tasks use. */
  public record Open(DeviceInfo device) implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      context.open(device);
    }
  }

  /** Returns the MiB that can still be allocated on the open device. */
  public record FindFreeMemory() implements Task<Long> {
    @Override
    public Long run(DeviceContext context) {
      Device device = context.device().device;
      DeviceInfo info = device.info();
      // Some drivers do not report free memory. roomBytes() is then an estimate that does not
      // subtract gpubench's own buffers, so they are subtracted here.
      long estimate =
          Math.min(device.roomBytes(), (info.memoryMib() << 20) - device.allocatedBytes()) >> 20;
      if (!info.isPlugInCard() || !info.features().contains(Feature.OPENCL_NVIDIA)) {
        return estimate;
      }
      // NVIDIA's OpenCL is such a driver, but NVML tells how much is in use.
      return context
          .askTheSensors(sensors -> Optional.ofNullable(sensors.read(true).memoryUsedMib()))
          .map(used -> Math.max(0, info.memoryMib() - used.longValue()))
          .orElse(estimate);
    }
  }

  /** Frees everything on the device, and the device itself. */
  public record Close() implements Task.Action {
    @Override
    public void perform(DeviceContext context) {
      context.close();
    }
  }

  /** What this machine offers. {@code problems} says why a lane has no device. */
  public record Survey(
      List<DeviceInfo> devices,
      Map<String, String> problems,
      List<Lane.Dependency> tools,
      @Nullable String gpuHardware) {}

  public record TakeSurvey() implements Task<Survey> {

    @Override
    public Survey run(DeviceContext context) {
      List<DeviceInfo> devices = new ArrayList<>();
      Map<String, String> problems = new TreeMap<>();
      List<Lane.Dependency> tools = new ArrayList<>();
      for (Lane.Name name : Lane.Name.values()) {
        Lane lane = context.lane(name);
        Lane.Listing listing = lane.listUnlessBroken(name);
        devices.addAll(listing.devices());
        if (listing.problem() != null) {
          problems.put(Text.word(name), listing.problem());
        }
        if (OptionalParts.whyLeftOut(Lane.driverOf(name)).isEmpty()) {
          tools.addAll(OptionalParts.call(Lane.driverOf(name), lane::tools));
        }
      }
      return new Survey(
          devices, problems, tools, GpuHardware.ofThisMachine().evidence().orElse(null));
    }
  }

  /** The device on which {@code recompile} launches for each lane, or why the lane has none. */
  public record Places(
      @Nullable DeviceInfo cuda,
      @Nullable CudaCard card,
      @Nullable DeviceInfo openCl,
      Map<Lane.Name, String> problems) {
    public record Find(DeviceChoice choice) implements Task<Places> {

      @Override
      public Places run(DeviceContext context) {
        Lane.Listing cards = context.cuda.list();
        Lane.Listing others = context.openCl.list();
        Optional<DeviceInfo> chosen = choose(context, others);
        DeviceInfo card = chosen.flatMap(context.cuda::find).orElse(null);
        DeviceInfo twin = chosen.flatMap(context.openCl::find).orElse(null);
        if (twin == null && choice.lane() == null) {
          twin = others.preferred().orElse(null);
        }
        String elsewhere = "the chosen device is not on that lane";
        String noCard =
            "there is no NVIDIA card" + (cards.broken() ? " that works: " + cards.problem() : "");
        String whyNoCuda = cards.problem() == null ? elsewhere : noCard;
        String whyNoOpenCl = Objects.requireNonNullElse(others.problem(), elsewhere);
        CudaCard cuda =
            card == null ? null : new CudaCard(card.architecture(), context.cuda.driverVersion());
        return new Places(
            card, cuda, twin, Map.of(Lane.Name.CUDA, whyNoCuda, Lane.Name.OPENCL, whyNoOpenCl));
      }

      /** Chooses as a run does, but goes on where no card works, to time the compilers. */
      private Optional<DeviceInfo> choose(DeviceContext context, Lane.Listing openCl) {
        try {
          return Optional.of(
              choice.resolve(context.cuda, context.openCl, Optional.empty()).getFirst());
        } catch (UnavailableException e) {
          if (!choice.indexes().isEmpty()) {
            throw e;
          }
          return choice.lane() == Lane.Name.CUDA ? Optional.empty() : openCl.preferred();
        }
      }
    }
  }
}
