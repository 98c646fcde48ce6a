package gpubench.cli;

import static java.util.Objects.requireNonNull;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.CheckKernels;
import gpubench.child.task.GateTasks.KernelReport;
import gpubench.device.Lane;
import gpubench.pack.Families;
import gpubench.pack.Family;
import gpubench.pack.NewPackRequest;
import gpubench.pack.Pack;
import gpubench.pack.PackSpec;
import gpubench.pack.Packs;
import gpubench.pack.Parameter;
import gpubench.pack.VectorsWriter;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.run.step.SweepSizes;
import gpubench.system.Folders;
import gpubench.system.error.BadInputException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "pack", description = "Lists, makes and checks packs, and stores their vectors.")
final class PackCommand extends BaseCommand {
  @Override
  CommandLine parser(Terminal terminal, Map<String, String> environment) {
    return super.parser(terminal, environment)
        .addSubcommand(new New().parser(terminal, environment))
        .addSubcommand(new Check().parser(terminal, environment))
        .addSubcommand(new Vectors().parser(terminal, environment));
  }

  @Override
  public void run() {
    throw new BadInputException(
        "'pack' needs a command. Use 'pack list', 'pack new DIR', 'pack check DIR' or 'pack vectors"
            + " DIR'.");
  }

  @Command(name = "list", description = "The built-in packs.")
  void list() {
    Packs.builtIn().forEach(pack -> terminal.println(summary(pack)));
  }

  private static String summary(Pack pack) {
    return String.format(Locale.ROOT, "%-11s %s", pack.name(), pack.spec().summary());
  }

  @Command(
      name = "vectors",
      description =
          "Stores the answers of a custom pack's reference, for a machine that cannot run it.")
  private static final class Vectors extends BaseCommand {
    @Parameters(paramLabel = "DIR", description = "The pack's folder.")
    private String folder = "";

    @Option(
        names = "--sweep",
        paramLabel = "A,B,...",
        description = "More dataset sizes in MiB, or none (those of a default run).")
    private SweepSizes sweep = new SweepSizes(false, VectorsWriter.USUAL_SIZES);

    @Override
    public void run() {
      if (sweep.isAutomatic()) {
        throw Text.invalid("--sweep", "auto", "none, or sizes in MiB between commas");
      }
      Optional<Path> pack = Packs.folderOf(folder);
      if (pack.isEmpty()) {
        throw Text.invalid("pack vectors", folder, "a folder with a " + Packs.MANIFEST);
      }
      new VectorsWriter(pack.get()).store(sweep.mib()).forEach(terminal::println);
    }
  }

  @Command(
      name = "new",
      sortOptions = false,
      description = "Makes a pack: manifest, kernel source and vectors.")
  private static final class New extends BaseCommand {
    @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
    private Path path = Path.of("");

    @Option(
        names = "--family",
        paramLabel = "F",
        completionCandidates = FamilyNames.class,
        description = "One of ${COMPLETION-CANDIDATES} (warpmix).")
    private String family = "warpmix";

    @Option(names = "--name", paramLabel = "NAME", description = "The pack's name (the folder's).")
    private @Nullable String name;

    private final List<OptionSpec> forTheFamily = new ArrayList<>();

    private static final class FamilyNames implements Iterable<String> {
      @Override
      public Iterator<String> iterator() {
        return Families.all().stream().map(Family::name).iterator();
      }
    }

    /** Adds an option for each parameter. A shared flag has a line of help for each family. */
    @Override
    CommandLine parser(Terminal terminal, Map<String, String> environment) {
      CommandLine line = super.parser(terminal, environment);
      Map<String, String> labels = new LinkedHashMap<>();
      Map<String, List<String>> help = new HashMap<>();
      for (Family each : Families.all()) {
        for (Parameter<?> parameter : each.parameters()) {
          labels.putIfAbsent(parameter.flag(), parameter.label());
          help.computeIfAbsent(parameter.flag(), _ -> new ArrayList<>())
              .add(each.name() + ": " + parameter.help() + ".");
        }
      }
      labels.forEach((flag, label) -> addTextOption(flag, label, requireNonNull(help.get(flag))));
      String header =
          "The vectors' header (SHA-256 of 'FAMILY vectors NAME', repeated to its length).";
      addTextOption("--header", "HEX", List.of(header));
      return line;
    }

    @Override
    public void run() {
      Family chosen = Families.named(family, "--family");

      String packName =
          name != null
              ? name
              : Objects.toString(path.toAbsolutePath().normalize().getFileName(), "");
      Map<String, String> given = new LinkedHashMap<>();
      forTheFamily.forEach(each -> given.compute(each.longestName(), (_, _) -> each.getValue()));
      NewPackRequest request = new NewPackRequest(packName, given, terminal::warn);
      terminal.println(summary(Packs.create(path, chosen, request)));
    }

    private void addTextOption(String flag, String label, List<String> help) {
      OptionSpec.Builder option = OptionSpec.builder(flag).paramLabel(label).type(String.class);
      forTheFamily.add(option.description(help.toArray(String[]::new)).build());
      spec.addOption(forTheFamily.getLast());
    }
  }

  @Command(
      name = "check",
      description =
          "Validates a pack, recomputes its vectors and compiles its kernels, without a card.")
  private static final class Check extends SharedOptionsCommand {
    @Parameters(paramLabel = "DIR", description = "The pack's folder.")
    private String folder = "";

    @Option(
        names = "--keep",
        paramLabel = "DIR",
        description =
            "Keeps each kernel's source there, and for CUDA its PTX, cubin and disassembly.")
    private @Nullable Path keep;

    Check() {
      super("--set --lane --binding --cuda-arch");
    }

    @Override
    void execute() {
      if (keep != null) {
        Folders.requireNewOrEmpty(keep, "--keep");
      }
      Pack pack = load(new Setting("pack check", folder)).showingEveryLog();
      Lane.Name only = options.devicesFor(pack).lane();
      List<String> lines = new ArrayList<>(List.of(summary(pack)));
      Map<String, List<String>> commands = pack.spec().commands();
      commands.forEach(
          (purpose, words) ->
              lines.add(Text.oneLine(purpose + ": runs " + String.join(" ", words))));
      String vectors = checkVectors(pack);
      if (!pack.changes().isEmpty()) {
        lines.add(
            "stored vectors: not checked, since they hold only for the pack's own parameters");
      }
      ignoreIf(only == Lane.Name.OPENCL, "--cuda-arch");
      try (Bench bench = startBench(terminal)) {
        for (Lane.Name lane : Lane.Name.values()) {
          boolean hasKernels =
              pack.shapes().stream().anyMatch(shape -> shape.requires().lane() == lane);
          if (hasKernels && (only == null || lane == only)) {
            KernelReport report =
                bench.call(new CheckKernels(pack, lane, keep == null ? null : keep.toUri()));
            lines.add(Text.word(lane) + ": " + report.verdict());
            report
                .resources()
                .forEach((kernel, needs) -> lines.add("  " + kernel + ": " + needs.inWords()));
            report.warnings().forEach(terminal::warn);
          }
        }
      }
      lines.forEach(terminal::println);
      terminal.println("OK: the manifest is valid and " + vectors + "; sha256 " + pack.sha256());
    }

    /** Recomputes the vectors where a reference can, and returns what that has shown. */
    private String checkVectors(Pack pack) {
      if (pack.algorithm().isEmpty()) {
        return "the vectors are well formed, though with no reference only a device can check them";
      }
      boolean hasOwnReference = pack.spec().commands().containsKey(PackSpec.REFERENCE);
      if (!hasOwnReference && (pack.vectors().lackHashes() || !pack.changes().isEmpty())) {
        return "the CPU reference will supply the vectors";
      }
      try (Reference reference = pack.algorithm().get().newReference()) {
        if (pack.vectors().lackHashes()) {
          Optional<String> difference =
              pack.vectors().computedBy(reference).firstDifference(reference);
          if (difference.isPresent()) {
            throw new BadInputException(
                "the reference of pack %s gives two answers for %s. Make it depend on its input"
                    + " alone.",
                pack.name(), difference.get());
          }
          return "its reference supplies the vectors";
        }
        Optional<String> difference = pack.vectors().firstDifference(reference);
        if (difference.isPresent()) {
          throw new WrongResultsException(
              "the vectors in %s do not follow from pack.json's parameters (%s). Correct the one or"
                  + " the other, or make %s.",
              folder,
              difference.get(),
              hasOwnReference
                  ? "them again with 'gpubench pack vectors'"
                  : "the pack again with 'gpubench pack new'");
        }
        Algorithm algorithm = pack.algorithm().get();
        return "the CPU reference reproduces the vectors"
            + pack.vectors()
                .partBeyond(algorithm.hashBytes() + algorithm.mixBytes())
                .map(part -> ", apart from their " + part + ", which it does not compute")
                .orElse("");
      } catch (Reference.Missing missing) {
        if (pack.vectors().lackHashes()) {
          throw missing;
        }
        terminal.warn(missing.getMessage());
        return "the vectors are well formed, though their reference cannot run here";
      }
    }
  }
}
