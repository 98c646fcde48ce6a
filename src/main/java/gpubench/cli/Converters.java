package gpubench.cli;

import gpubench.device.BindingName;
import gpubench.device.DeviceChoice;
import gpubench.device.Lane;
import gpubench.run.recompile.RecompilePlan;
import gpubench.run.recompile.RecompilePlan.Route;
import gpubench.run.step.SweepSizes;
import gpubench.run.step.TuningPlan;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;

/** Turns the text of an option into its typed value, or refuses it, as picocli parses the line. */
final class Converters {
  /** picocli does not tell a converter its flag. {@link UsageErrors} puts it in place of this. */
  static final String UNNAMED = "the value";

  private static final int MOST_SHARES = 32;

  private Converters() {}

  /** Registers the types that are always read in the same way. Other options name a converter. */
  static CommandLine register(CommandLine line) {
    return line.registerConverter(Path.class, new Converter<>(Setting::path))
        .registerConverter(SweepSizes.class, new Converter<>(SweepSizes::parse))
        .registerConverter(TuningPlan.Choice.class, new Converter<>(TuningPlan.Choice::parse))
        .registerConverter(BindingName.class, ofEnum(BindingName.class))
        .registerConverter(Route.class, ofEnum(Route.class))
        .registerConverter(HashCommand.ComputedBy.class, ofEnum(HashCommand.ComputedBy.class));
  }

  private static <E extends Enum<E>> Converter<E> ofEnum(Class<E> type) {
    return new Converter<>(value -> value.constant(type));
  }

  /** Reads the value of a flag, or of the variable that stands in for the flag. */
  static class Converter<T> implements ITypeConverter<T> {
    final Function<Setting, T> reader;

    Converter(Function<Setting, T> reader) {
      this.reader = reader;
    }

    @Override
    public T convert(String text) {
      return reader.apply(new Setting(UNNAMED, text));
    }
  }

  /** Values between commas. picocli would let an option of the type {@code List} be repeated. */
  record Several<T>(List<T> values) {}

  static final class Seconds extends Converter<Double> {
    Seconds() {
      super(Setting::seconds);
    }
  }

  static final class Minutes extends Converter<Double> {
    Minutes() {
      super(Setting::minutes);
    }
  }

  static final class Precision extends Converter<Double> {
    Precision() {
      super(Setting::percentAsShare);
    }
  }

  static final class Threshold extends Converter<Double> {
    Threshold() {
      super(Setting::thresholdAsShare);
    }
  }

  static final class Price extends Converter<Double> {
    Price() {
      super(Setting::price);
    }
  }

  static final class Mebibytes extends Converter<Integer> {
    Mebibytes() {
      super(value -> value.mebibytes(1, Integer.MAX_VALUE));
    }
  }

  static final class UpToAMillion extends Converter<Integer> {
    UpToAMillion() {
      super(value -> value.integer(1, 1_000_000));
    }
  }

  static final class ProgramCount extends Converter<Integer> {
    ProgramCount() {
      super(value -> value.integer(1, 500));
    }
  }

  static final class Samples extends Converter<Integer> {
    Samples() {
      super(value -> value.integer(1, 1000));
    }
  }

  static final class Label extends Converter<String> {
    Label() {
      super(value -> value.text(1000));
    }
  }

  static final class Architecture extends Converter<String> {
    Architecture() {
      super(Converters::architecture);
    }
  }

  /** Gives a choice of any device on the lane. */
  static final class LaneChoice extends Converter<DeviceChoice> {
    LaneChoice() {
      super(value -> new DeviceChoice(lane(value), null, false));
    }
  }

  /** Gives a choice of the numbered device, or of all devices, on any lane. */
  static final class DeviceNumber extends Converter<DeviceChoice> {
    DeviceNumber() {
      super(
          value ->
              value.is("all")
                  ? new DeviceChoice(null, null, true)
                  : new DeviceChoice(null, value.integer(0, 9999), false));
    }
  }

  static final class StoredShares extends Converter<Several<Integer>> {
    StoredShares() {
      super(value -> new Several<>(value.is("none") ? List.of() : millionths(value)));
    }
  }

  static String architecture(Setting value) {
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
