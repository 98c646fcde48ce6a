package gpubench.cli;

import gpubench.recompile.Plan;
import gpubench.recompile.Recompile;
import gpubench.recompile.Route;
import gpubench.text.Json;
import gpubench.text.Setting;
import java.util.ArrayList;
import java.util.List;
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
      paramLabel = "T",
      description =
          "How long a program lasts, such as 180, 3m or 1h, for the share of it that is lost.")
  private @Nullable String period;

  @Option(names = "--cold-only", description = "Leaves out the cached samples.")
  private boolean coldOnly;

  @Option(
      names = "--timeout",
      paramLabel = "T",
      description = "How long a compile may take before it counts as hung (60).")
  private String timeout = "60";

  RecompileCommand(Terminal terminal) {
    super(
        terminal,
        "--pack",
        "--lane",
        "--device",
        "--binding",
        "--cuda-arch",
        "--shape",
        "--tune",
        "--json",
        "--iter");
  }

  @Override
  public void run() {
    Recompile recompile = new Recompile(plan(), terminal);
    Shutdown.reportAfter(
        recompile::run,
        () -> {},
        () -> {
          if (options.json()) {
            terminal.print(Json.pretty(recompile.timings().json()));
          } else {
            recompile.timings().lines().forEach(terminal::println);
          }
        });
    recompile.timings().requireSuccess();
  }

  private Plan plan() {
    return new Plan(
        packs.isEmpty()
            ? List.of(options.pack())
            : packs.stream()
                .map(name -> Options.find(new Setting("PACK", name)))
                .distinct()
                .toList(),
        compilers.isEmpty()
            ? List.of(Route.values())
            : new Setting("--compiler", String.join(",", compilers))
                .items().stream().map(set -> set.constant(Route.class)).distinct().toList(),
        libraries.stream().map(path -> new Setting("--nvrtc", path)).toList(),
        options.bindings(),
        options.architectures(),
        options.oneDevice(),
        options.shape(),
        options.tuning().honest().variant(),
        options.compileSamples(),
        !coldOnly,
        (int) Math.min(MAX_TIMEOUT_SECONDS, Math.ceil(new Setting("--timeout", timeout).seconds())),
        Setting.of("--period", period).map(Setting::seconds).orElse(null));
  }
}
