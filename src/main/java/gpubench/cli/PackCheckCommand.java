package gpubench.cli;

import gpubench.child.Bench;
import gpubench.child.task.GateTasks.CheckKernels;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.PackSpec;
import gpubench.pack.Packs;
import gpubench.pack.algorithm.Algorithm;
import gpubench.pack.algorithm.Reference;
import gpubench.system.error.BadInputException;
import gpubench.system.error.WrongResultsException;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "check",
    description =
        "Validates a pack, recomputes its vectors and compiles its kernels, without a card.")
final class PackCheckCommand extends SharedOptionsCommand {
  @CommandLine.Parameters(paramLabel = "DIR", description = "The pack's folder.")
  private String folder = "";

  PackCheckCommand(Terminal terminal) {
    super(terminal, "--set --lane --binding --cuda-arch");
  }

  @Override
  void execute() {
    Pack pack = withAssignments(Packs.find(folder, "pack check"));
    Lane.Name only = options().devicesFor(pack).lane();
    List<String> lines = new ArrayList<>(List.of(PackCommand.summary(pack)));
    Map<String, List<String>> commands = pack.spec().commands();
    commands.forEach(
        (purpose, words) -> lines.add(Text.oneLine(purpose + ": runs " + String.join(" ", words))));
    String vectors = checkVectors(pack);
    if (!pack.changes().isEmpty()) {
      lines.add("stored vectors: not checked, since they hold only for the pack's own parameters");
    }
    given().ignoreIf(only == Lane.Name.OPENCL, "--cuda-arch");
    try (Bench bench = startBench()) {
      for (Lane.Name lane : Lane.Name.values()) {
        boolean hasKernels =
            pack.shapes().stream().anyMatch(shape -> shape.requires().lane() == lane);
        if (hasKernels && (only == null || lane == only)) {
          lines.add(Text.word(lane) + ": " + bench.call(new CheckKernels(pack, lane)));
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
      terminal.note("warning: " + missing.getMessage());
      return "the vectors are well formed, though their reference cannot run here";
    }
  }
}
