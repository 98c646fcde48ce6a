package gpubench.cli;

import gpubench.child.Target;
import gpubench.device.BindingName;
import gpubench.run.option.Converter;
import gpubench.run.option.FromVariable;
import gpubench.run.recompile.Plan;
import gpubench.text.Setting;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How the kernels are compiled and called. */
final class TargetOptions {
  @Option(
      names = "--binding",
      converter = BindingConverter.class,
      paramLabel = "B",
      description = "panama, or jni for JOCL and JCuda (panama).")
  private BindingName binding = BindingName.PANAMA;

  @FromVariable("CUDA_ARCH")
  @Option(
      names = "--cuda-arch",
      converter = Architecture.class,
      paramLabel = "sm_NN",
      description = "What to compile CUDA for (CUDA_ARCH; native).")
  private String architecture = Plan.NATIVE;

  @Option(
      names = "--shape",
      paramLabel = "NAME",
      description = "One of the pack's kernel shapes (the first that suits the device).")
  private @Nullable Setting shape;

  Target target() {
    return new Target(
        binding,
        architecture.equals(Plan.NATIVE) ? null : architecture,
        shape == null ? null : shape.text());
  }

  static final class BindingConverter implements Converter<BindingName> {
    @Override
    public BindingName read(Setting setting) {
      return setting.constant(BindingName.class);
    }
  }

  static final class Architecture implements Converter<String> {
    @Override
    public String read(Setting setting) {
      if (!setting.is(Plan.NATIVE) && !setting.text().strip().matches("sm_\\d{2,3}[af]?")) {
        throw setting.invalid("native, or an architecture such as sm_90");
      }
      return setting.text().strip().toLowerCase(Locale.ROOT);
    }
  }
}
