package gpubench.cli;

import gpubench.results.stored.FolderKind;
import gpubench.results.stored.FolderSearch;
import gpubench.results.stored.StoredFolder;
import gpubench.results.upload.Destination;
import gpubench.results.upload.Upload;
import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "upload",
    sortOptions = false,
    description = "Sends stored results to --upload-url.")
final class UploadCommand extends BaseCommand {
  @Parameters(paramLabel = "RUN", arity = "1..*", description = VerifyCommand.WHAT_RUN_MAY_BE)
  private List<Path> paths = new ArrayList<>();

  @Mixin private final UploadOptions options = new UploadOptions();

  @Override
  public void run() {
    Destination destination = options.destination(environment).orElse(null);
    if (destination == null) {
      throw new BadInputException(
          "there is nowhere to upload to. Set %s, or give --upload-url.", Destination.URL_VARIABLE);
    }
    List<StoredFolder> folders = new ArrayList<>();
    for (Path path : paths) {
      for (StoredFolder folder : FolderSearch.at(path)) {
        // This refuses another program's result.json. A damaged folder that gpubench named is sent.
        if (folder.kind() == FolderKind.RUN && folder.originalName().isEmpty()) {
          folder.results();
        }
        folders.add(folder);
      }
    }
    Upload.send(folders, destination, terminal);
  }

  /** Where a finished run is sent. */
  static final class UploadOptions {
    @Option(
        names = "--upload-url",
        paramLabel = "URL",
        description =
            "Where to PUT the zipped run folder, with any token in UPLOAD_TOKEN"
                + " (UPLOAD_URL; nowhere).")
    private @Nullable String url;

    /** Returns the destination that the flag or UPLOAD_URL names. An empty flag names none. */
    Optional<Destination> destination(Map<String, String> environment) {
      String token = environment.getOrDefault(Destination.TOKEN_VARIABLE, "");
      if (url == null) {
        return Setting.ofVariable(Destination.URL_VARIABLE, environment)
            .map(variable -> new Destination(variable, token));
      }
      Setting flag = new Setting("--upload-url", url);
      return url.isBlank() ? Optional.empty() : Optional.of(new Destination(flag, token));
    }

    /** Returns the same destination, unless UPLOAD=0 turns the upload after a run off. */
    Optional<Destination> afterARun(Map<String, String> environment) {
      Optional<Setting> wanted = Setting.ofVariable("UPLOAD", environment);
      if (wanted.isPresent() && wanted.get().is("0")) {
        return Optional.empty();
      }
      Optional<Destination> destination = destination(environment);
      if (destination.isPresent() && wanted.isPresent() && !wanted.get().is("1")) {
        throw wanted.get().invalid("1 to upload the results, or 0 to keep them here");
      }
      return destination;
    }
  }
}
