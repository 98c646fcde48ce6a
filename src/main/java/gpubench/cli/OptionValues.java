package gpubench.cli;

import gpubench.device.BindingName;
import gpubench.device.DeviceChoice;
import gpubench.device.Lane;
import gpubench.run.recompile.RecompilePlan;
import gpubench.run.recompile.RecompilePlan.Route;
import gpubench.run.step.RunOptions.TuningPlan;
import gpubench.run.step.SweepSizes;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.ArgSpec;

/** Turns the text of an option into the value of its field, or refuses it. */
final class OptionValues {
  private static final int MOST_SHARES = 32;

  /** Values between commas. picocli would let an option of the type {@code List} be repeated. */
  record Several<T>(List<T> values) {}

  private OptionValues() {}

  /**
   * Reads the value of a flag, or of the variable that stands in for the flag. An option needs a
   * case here unless its field holds text or a path.
   */
  static Object read(String command, ArgSpec option, Setting value) {
    return switch (UsageErrors.nameOf(option)) {
      case "--seconds", "--tune-seconds", "--period", "--timeout", "--deadline" -> value.seconds();
      case "--wait" -> value.is("0") ? 0 : value.seconds();
      case "--minutes" -> value.minutes();
      case "--precision" -> value.percentAsShare();
      case "--threshold" -> value.thresholdAsShare();
      case "--price-per-hour" -> value.price();
      case "--dataset-mib" -> value.mebibytes(1, Integer.MAX_VALUE);
      case "--count" -> value.integer(1, Integer.MAX_VALUE);
      case "--batches" -> value.integer(1, 1_000_000);
      case "--programs" -> value.integer(1, command.equals("gate") ? 1_000_000 : 500);
      case "--iter" -> value.integer(1, 1000);
      case "--parallel" -> value.integer(1, 1024);
      case "--gpus" -> value.integer(0, 1024);
      case "--label" -> value.text(1000);
      case "--sweep", "--memory" -> SweepSizes.parse(value);
      case "--tune", "--tune-inline" -> TuningPlan.Choice.parse(value);
      case "--stored" -> new Several<>(value.is("none") ? List.of() : millionths(value));
      case "--compiler" -> value.constant(Route.class);
      case "--on" -> value.constant(HashCommand.ComputedBy.class);
      case "--lane" -> DeviceChoice.AUTO.onLane(lane(value));
      case "--device" -> devices(value);
      case "--binding" -> command.equals("recompile") ? bindings(value) : binding(value);
      case "--cuda-arch" ->
          command.equals("recompile")
              ? new Several<>(value.items().stream().map(OptionValues::architecture).toList())
              : architecture(value);
      default -> option.auxiliaryTypes()[0] == Path.class ? value.path() : value.text();
    };
  }

  private static DeviceChoice devices(Setting value) {
    if (value.is("all")) {
      return new DeviceChoice(null, List.of(), true);
    }
    List<Integer> indexes = value.items().stream().map(item -> item.integer(0, 9999)).toList();
    if (indexes.stream().distinct().count() < indexes.size()) {
      throw value.invalid("a list that names each device once");
    }
    return new DeviceChoice(null, indexes, false);
  }

  private static BindingName binding(Setting value) {
    return value.constant(BindingName.class);
  }

  private static Several<BindingName> bindings(Setting value) {
    if (value.is("both")) {
      return new Several<>(List.of(BindingName.values()));
    }
    return new Several<>(value.items().stream().map(OptionValues::binding).distinct().toList());
  }

  private static String architecture(Setting value) {
    if (!value.is(RecompilePlan.NATIVE) && !value.text().strip().matches("sm_\\d{2,3}[af]?")) {
      throw value.invalid("native, or an architecture such as sm_90");
    }
    return value.text().strip().toLowerCase(Locale.ROOT);
  }

  private static Lane.@Nullable Name lane(Setting value) {
    for (Lane.Name lane : Lane.Name.values()) {
      if (value.is(Text.word(lane))) {
        return lane;
      }
    }
    if (!value.is("auto")) {
      throw value.invalid("auto, cuda or opencl");
    }
    return null;
  }

  private static List<Integer> millionths(Setting percentages) {
    if (percentages.items().size() > MOST_SHARES) {
      throw percentages.invalid("up to " + MOST_SHARES + " percentages between commas");
    }
    return percentages.items().stream().map(Setting::percentAsPpm).distinct().sorted().toList();
  }
}
