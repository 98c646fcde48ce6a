package gpubench.cli;

import gpubench.results.upload.Destination;
import gpubench.text.Setting;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a finished run is sent. */
final class UploadOptions {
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
    return Setting.of("--upload-url", url)
        .or(() -> Setting.ofVariable(Destination.URL_VARIABLE, environment))
        .filter(value -> !value.text().isBlank())
        .map(value -> new Destination(value, token));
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
