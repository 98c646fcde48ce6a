package gpubench.cli;

import gpubench.BenchException;
import gpubench.Failure;
import gpubench.stored.Runs;
import gpubench.stored.StoredRun;
import gpubench.stored.StoredStudy;
import gpubench.stored.Verifier;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "verify",
    description = "Checks runs against their checksums, and their figures against their samples.")
final class VerifyCommand implements Runnable {
  @CommandLine.Parameters(
      paramLabel = "RUN",
      arity = "1..*",
      description = "A run's folder, result.json or zip, or a folder of runs.")
  private List<Path> paths = new ArrayList<>();

  private final Terminal terminal;
  private final List<String> refusals = new ArrayList<>();
  private int damaged;

  VerifyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    for (Path path : paths) {
      unlessRefused(() -> Runs.at(path).forEach(run -> unlessRefused(() -> verify(run))));
      unlessRefused(() -> StoredStudy.at(path).ifPresent(this::verifyStudy));
    }
    if (damaged > 0) {
      refusals.add(
          damaged
              + (damaged == 1 ? " run has" : " runs have")
              + " faults. Use an untouched copy, or measure again.");
    }
    if (!refusals.isEmpty()) {
      throw (damaged > 0 ? Failure.WRONG_RESULTS : Failure.BAD_INPUT)
          .error(String.join("\n", refusals));
    }
  }

  private void verifyStudy(StoredRun study) {
    print(study, Verifier.faultsOfListedFiles(study), () -> "the study's own files");
  }

  private void verify(StoredRun run) {
    print(
        run,
        Verifier.faults(run),
        () ->
            (run.isLone()
                    ? "the figures alone, since it has no folder"
                    : run.names().size() + " files")
                + ", status "
                + Text.oneLine(run.results().getFirst().status()));
  }

  private void print(StoredRun run, List<String> faults, Supplier<String> whatWasChecked) {
    terminal.println(
        run.title() + (faults.isEmpty() ? ": OK (" + whatWasChecked.get() + ")" : ": FAIL"));
    faults.forEach(fault -> terminal.println("  " + fault));
    damaged += faults.isEmpty() ? 0 : 1;
  }

  private void unlessRefused(Runnable work) {
    try {
      work.run();
    } catch (BenchException e) {
      refusals.add(e.getMessage());
    }
  }
}
