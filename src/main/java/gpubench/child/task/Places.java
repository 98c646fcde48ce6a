package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.device.CudaCard;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.system.error.UnavailableException;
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
      Optional<DeviceInfo> chosen = choose(context, others);
      DeviceInfo card = chosen.flatMap(context.cuda::find).orElse(null);
      DeviceInfo twin = chosen.flatMap(context.openCl::find).orElse(null);
      if (twin == null && choice.lane() == null) {
        twin = others.preferred().orElse(null);
      }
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

    /**
     * Chooses as a run does. Unlike a run, this goes on where no card works, to time the compilers.
     */
    private Optional<DeviceInfo> choose(DeviceContext context, Lane.Listing openCl) {
      try {
        return Optional.of(
            choice.resolve(context.cuda, context.openCl, Optional.empty()).getFirst());
      } catch (UnavailableException e) {
        if (choice.index() != null) {
          throw e;
        }
        return choice.lane() == Lane.Name.CUDA ? Optional.empty() : openCl.preferred();
      }
    }
  }
}
