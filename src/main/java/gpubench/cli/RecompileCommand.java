package gpubench.cli;

import gpubench.cli.OptionValues.Several;
import gpubench.device.BindingName;
import gpubench.run.recompile.Recompile;
import gpubench.run.recompile.RecompilePlan;
import gpubench.run.recompile.RecompilePlan.Route;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "recompile",
    sortOptions = false,
    description =
        "Times each compiler from a new program to its first correct hash. --cuda-arch and"
            + " --binding take several values here, between commas.")
final class RecompileCommand extends SharedOptionsCommand {
  private static final int MAX_TIMEOUT_SECONDS = 86_400;

  @Parameters(paramLabel = "PACK", description = "The packs (--pack).")
  private List<String> packs = new ArrayList<>();

  @Option(
      names = "--compiler",
      split = ",",
      paramLabel = "C,...",
      hideParamSyntax = true,
      description = "Some of nvcc, nvrtc, nvrtc-ptx and opencl (all).")
  private List<Route> compilers = new ArrayList<>();

  @Option(
      names = "--nvrtc",
      paramLabel = "PATH",
      description =
          "An NVRTC library or its folder; repeat it for several (GPUBENCH_NVRTC; every version"
              + " found).")
  private List<String> libraries = new ArrayList<>();

  @Option(
      names = "--period",
      paramLabel = "T",
      description =
          "How long a program lasts, such as 180, 3m or 1h, for the share of it that is lost.")
  private @Nullable Double period;

  @Option(names = "--cold-only", description = "Leaves out the cached samples.")
  private boolean coldOnly;

  @Option(
      names = "--timeout",
      paramLabel = "T",
      description = "How long a compile may take before it counts as hung (60).")
  private double timeout = 60;

  @Option(
      names = "--binding",
      paramLabel = "B,...",
      description = "panama, jni for JOCL and JCuda, or both (panama).")
  private Several<BindingName> bindings = new Several<>(List.of(BindingName.PANAMA));

  @Option(
      names = "--cuda-arch",
      paramLabel = "sm_NN,...",
      description = "What to compile CUDA for (CUDA_ARCH; native).")
  private Several<String> architectures = new Several<>(List.of(RecompilePlan.NATIVE));

  RecompileCommand() {
    super(TO_LOAD_A_PACK + " --json --quick --iter");
  }

  @Override
  void readOptions() {
    if (!packs.isEmpty() && isOnTheLine("--pack") && !packs.contains(shared.pack)) {
      throw packName().invalid("left out, or added to the packs that follow 'recompile'");
    }
    ignoreIf(!packs.isEmpty(), "--pack");
    super.readOptions();
    requireOneDevice();
    if (timeout > MAX_TIMEOUT_SECONDS) {
      throw Text.invalid("--timeout", Text.exact(timeout), "at most 24h");
    }
    ignoreIf(options.tuning().honest().search(), "--tune");
    ignoreIf(!arguments("--iter").isEmpty(), "--quick");
    ignoreIf(!routes().contains(Route.NVRTC) && !routes().contains(Route.NVRTC_PTX), "--nvrtc");
    ignoreIf(routes().equals(List.of(Route.OPENCL)), "--cuda-arch");
  }

  @Override
  void execute() {
    Recompile recompile = new Recompile(plan(), terminal);
    Shutdown.reportAfter(
        recompile::run,
        () -> {},
        () -> {
          if (shared.json) {
            terminal.printJson(recompile.json());
          } else {
            recompile.lines().forEach(terminal::println);
          }
        });
    recompile.requireSuccess();
  }

  private List<Route> routes() {
    return compilers.isEmpty() ? List.of(Route.values()) : compilers.stream().distinct().toList();
  }

  private RecompilePlan plan() {
    List<Setting> names =
        packs.isEmpty()
            ? List.of(packName())
            : packs.stream().map(name -> new Setting("PACK", name)).toList();
    return new RecompilePlan(
        names.stream().map(this::load).distinct().toList(),
        routes(),
        libraries.stream().map(path -> new Setting("--nvrtc", path)).toList(),
        bindings.values(),
        architectures.values(),
        options.devices(),
        options.target().shape(),
        options.tuning().honest().variant(),
        options.later().compileSamples(),
        !coldOnly,
        (int) Math.ceil(timeout),
        period);
  }
}
