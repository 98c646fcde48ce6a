package gpubench.cli;

import gpubench.Failure;
import gpubench.stored.Runs;
import gpubench.upload.Destination;
import gpubench.upload.Upload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "upload",
    sortOptions = false,
    description = "Sends a finished run to --upload-url.")
final class UploadCommand implements Runnable {
  @CommandLine.Parameters(
      paramLabel = "RUN",
      arity = "1..*",
      description = "A run's folder, result.json or zip, or a study's folder.")
  private List<Path> paths = new ArrayList<>();

  @Mixin private final UploadOptions options = new UploadOptions(System.getenv());

  private final Terminal terminal;

  UploadCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    Destination destination =
        options
            .destination()
            .orElseThrow(
                () ->
                    Failure.BAD_INPUT.error(
                        "there is nowhere to upload to. Set %s, or give --upload-url.",
                        Destination.URL_VARIABLE));
    Runs.requireReadable(paths);
    List<String> failures = Upload.send(paths, destination, terminal);
    if (!failures.isEmpty()) {
      throw Failure.STOPPED.error(String.join("\n", failures));
    }
  }
}
