package gpubench.cli;

import gpubench.results.report.Report;
import gpubench.results.upload.Destination;
import gpubench.results.upload.Upload;
import gpubench.run.option.Arguments;
import gpubench.run.process.ChildStarter;
import gpubench.run.study.Study;
import gpubench.run.study.StudyPlan;
import gpubench.system.error.BadInputException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "study",
    sortOptions = false,
    abbreviateSynopsis = true,
    description =
        "Several hashes or parameters on one card, as one table and one page. Each point is a"
            + " --quick run without the sweep, the second pack or the compile times, unless options"
            + " ask for them.")
final class StudyCommand extends BenchCommand {
  @Mixin private final StudyOptions options = new StudyOptions();

  @Option(
      names = "--resume",
      paramLabel = "DIR",
      description = "Goes on with that study's folder, and repeats no finished point.")
  private @Nullable Path resume;

  StudyCommand(Terminal terminal) {
    super(terminal, "");
  }

  @Override
  public void run() {
    Optional<Destination> destination = upload.afterARun();
    try (Study study = resume != null ? resumed(resume) : created()) {
      Upload.after(
          () ->
              Shutdown.reportAfter(
                  study::run, () -> study.interrupt().forEach(terminal::note), () -> print(study)),
          () -> List.of(study.path()),
          destination,
          terminal);
    }
  }

  private Study created() {
    StudyPlan plan = options.plan(arguments());
    return Study.create(
        plan, StudyOptions.schedule(plan), output().out, ChildStarter.JVMS, terminal);
  }

  /** The same options may be given again, as a script that adds --resume to its command would. */
  private Study resumed(Path folder) {
    return Study.resume(
        folder,
        plan -> {
          Optional<String> other =
              Stream.of(
                      options.packs.stream(),
                      options.vary.stream().map("--vary "::concat),
                      arguments().asWords(RunOptions.ALL).stream()
                          .filter(
                              word ->
                                  !plan.hasOption(word)
                                      && !word.matches("(?s)--(json|out=.*|device=.*|lane=.*)")
                                      && arguments().isOnTheLine(word.split("=", 2)[0])))
                  .flatMap(words -> words)
                  .findFirst();
          if (other.isPresent()) {
            throw new BadInputException(
                "--resume goes on with the packs and options that the study began with. Leave out "
                    + Text.oneLine(other.get())
                    + ".");
          }
          // A card may have another number after a restart, and must still prove to be the same.
          return StudyOptions.schedule(
              plan.plus(arguments().asWords(Arguments.optionsOf(new DeviceOptions()))));
        },
        ChildStarter.JVMS,
        terminal);
  }

  private void print(Study study) {
    Report report = new Report(study.runs(), Map.of());
    if (output().json) {
      terminal.print(Json.pretty(report.studyAsJson().put("folder", study.path().toString())));
    } else {
      terminal.print(report.studyAsMarkdown());
    }
    terminal.note("Plots: " + study.path().resolve(Report.FILE));
  }
}
