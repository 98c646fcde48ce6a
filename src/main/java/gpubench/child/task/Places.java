package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.device.CudaCard;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where each lane would launch. A lane with no device has the reason instead. */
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
      boolean onCuda =
          choice.lane() == Lane.Name.CUDA || (choice.lane() == null && !cards.devices().isEmpty());
      Optional<DeviceInfo> chosen =
          choice.index() == null
              ? (onCuda ? cards : others).preferred()
              : Optional.of(
                  new DeviceChoice(
                          onCuda ? Lane.Name.CUDA : Lane.Name.OPENCL, choice.index(), false)
                      .resolve(context.cuda, context.openCl, Optional.empty())
                      .getFirst());
      DeviceInfo card = chosen.flatMap(context.cuda::find).orElse(null);
      DeviceInfo twin =
          chosen
              .flatMap(context.openCl::find)
              .or(() -> others.preferred().filter(_ -> choice.lane() == null))
              .orElse(null);
      String elsewhere = "the chosen device is not on that lane";
      return new Places(
          card,
          card == null ? null : new CudaCard(card.architecture(), context.cuda.driverVersion()),
          twin,
          Map.of(
              Lane.Name.CUDA,
              cards.problem() == null
                  ? elsewhere
                  : "there is no NVIDIA card"
                      + (cards.broken() ? " that works: " + cards.problem() : ""),
              Lane.Name.OPENCL,
              Objects.requireNonNullElse(others.problem(), elsewhere)));
    }
  }
}
