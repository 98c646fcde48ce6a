package gpubench.cli;

import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.StoredFolder;
import gpubench.results.upload.Destination;
import gpubench.results.upload.Upload;
import gpubench.system.error.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "upload",
    sortOptions = false,
    description = "Sends stored results to --upload-url.")
final class UploadCommand implements Runnable {
  @CommandLine.Parameters(
      paramLabel = "RUN",
      arity = "1..*",
      description = VerifyCommand.WHAT_RUN_MAY_BE)
  private List<Path> paths = new ArrayList<>();

  @Mixin private final UploadOptions options = new UploadOptions();

  private final Terminal terminal;
  private final Map<String, String> environment;

  UploadCommand(Terminal terminal, Map<String, String> environment) {
    this.environment = environment;
    this.terminal = terminal;
  }

  @Override
  public void run() {
    Destination destination =
        options
            .destination(environment)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "there is nowhere to upload to. Set %s, or give --upload-url.",
                        Destination.URL_VARIABLE));
    Upload.send(
        paths.stream().flatMap(path -> readable(path).stream()).toList(), destination, terminal);
  }

  /**
   * Refuses another program's result.json. A damaged folder that gpubench named is sent as it is.
   */
  private static List<StoredFolder> readable(Path path) {
    List<StoredFolder> folders = FolderSearch.at(path);
    for (StoredFolder folder : folders) {
      if (folder.kind() == FolderKind.RUN && folder.originalName().isEmpty()) {
        folder.results();
      }
    }
    return folders;
  }
}
