package gpubench.cli;

import gpubench.device.BindingName;
import gpubench.pack.Packs;
import gpubench.run.option.Converter;
import gpubench.run.option.FromVariable;
import gpubench.run.recompile.Plan;
import gpubench.run.recompile.Recompile;
import gpubench.run.recompile.Route;
import gpubench.run.recompile.SampleOptions;
import gpubench.text.Json;
import gpubench.text.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "recompile",
    sortOptions = false,
    description =
        "Times each compiler from a new program to its first correct hash. --cuda-arch and"
            + " --binding take several values here, between commas.")
final class RecompileCommand extends BenchCommand {
  private static final int MAX_TIMEOUT_SECONDS = 86_400;

  @CommandLine.Parameters(paramLabel = "PACK", description = "The packs (--pack).")
  private List<String> packs = new ArrayList<>();

  @Option(
      names = "--compiler",
      paramLabel = "C,...",
      description = "Some of nvcc, nvrtc, nvrtc-ptx and opencl (all).")
  private List<String> compilers = new ArrayList<>();

  @Option(
      names = "--nvrtc",
      paramLabel = "PATH",
      description =
          "An NVRTC library or its folder; repeat it for several (GPUBENCH_NVRTC; every version"
              + " found).")
  private List<String> libraries = new ArrayList<>();

  @Option(
      names = "--period",
      converter = Seconds.class,
      paramLabel = "T",
      description =
          "How long a program lasts, such as 180, 3m or 1h, for the share of it that is lost.")
  private @Nullable Double period;

  @Option(names = "--cold-only", description = "Leaves out the cached samples.")
  private boolean coldOnly;

  @Option(
      names = "--timeout",
      converter = Seconds.class,
      paramLabel = "T",
      description = "How long a compile may take before it counts as hung (60).")
  private double timeout = 60;

  RecompileCommand(Terminal terminal) {
    super(terminal, TO_LOAD_A_PACK + " --json --quick --iter");
  }

  @Override
  public void run() {
    Recompile recompile = new Recompile(plan(), terminal);
    Shutdown.reportAfter(
        recompile::run,
        () -> {},
        () -> {
          if (output().json) {
            terminal.print(Json.pretty(recompile.timings().json()));
          } else {
            recompile.timings().lines().forEach(terminal::println);
          }
        });
    recompile.timings().requireSuccess();
  }

  private Plan plan() {
    Several several = arguments().into(new Several());
    if (!packs.isEmpty()) {
      ignore("--pack");
    }
    return new Plan(
        packs.isEmpty()
            ? List.of(packs().pack())
            : packs.stream()
                .map(name -> packs().revised(Packs.find(new Setting("PACK", name))))
                .distinct()
                .toList(),
        compilers.isEmpty()
            ? List.of(Route.values())
            : new Setting("--compiler", String.join(",", compilers))
                .items().stream().map(set -> set.constant(Route.class)).distinct().toList(),
        libraries.stream().map(path -> new Setting("--nvrtc", path)).toList(),
        several.bindings,
        several.architectures,
        DeviceOptions.single(devices().any()),
        several.shape == null ? null : several.shape.text(),
        tuning().honest().variant(),
        arguments().into(new SampleOptions()).samples(tuning().quick()),
        !coldOnly,
        (int) Math.min(MAX_TIMEOUT_SECONDS, Math.ceil(timeout)),
        period);
  }

  /** The shared options, as this one command reads them. */
  private static final class Several {
    @Option(names = "--binding", converter = Bindings.class)
    List<BindingName> bindings = List.of(BindingName.PANAMA);

    @FromVariable("CUDA_ARCH")
    @Option(names = "--cuda-arch", converter = Architectures.class)
    List<String> architectures = List.of(Plan.NATIVE);

    @Option(names = "--shape")
    @Nullable Setting shape;
  }

  static final class Bindings implements Converter<List<BindingName>> {
    @Override
    public List<BindingName> read(Setting setting) {
      return setting.items().stream()
          .flatMap(
              set ->
                  set.is("both") || set.is("all")
                      ? Stream.of(BindingName.values())
                      : Stream.of(set.constant(BindingName.class)))
          .distinct()
          .toList();
    }
  }

  static final class Architectures implements Converter<List<String>> {
    @Override
    public List<String> read(Setting setting) {
      return setting.items().stream().map(new TargetOptions.Architecture()::read).toList();
    }
  }
}
