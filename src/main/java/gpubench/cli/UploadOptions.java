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

  private final Map<String, String> environment;

  UploadOptions(Map<String, String> environment) {
    this.environment = environment;
  }

  Optional<Destination> destination() {
    return Setting.of("--upload-url", url, Destination.URL_VARIABLE, environment)
        .filter(set -> !set.text().isBlank())
        .map(set -> new Destination(set, environment.getOrDefault(Destination.TOKEN_VARIABLE, "")));
  }

  /** Returns where a finished run goes, or empty with UPLOAD=0. */
  Optional<Destination> afterARun() {
    return environment.getOrDefault("UPLOAD", "").strip().matches("(?i)0|no|off|false")
        ? Optional.empty()
        : destination();
  }
}
