package gpubench.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.Failure;
import gpubench.text.Setting;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.Optional;

/** Where runs go, and with what authority. It never prints its token, password or query. */
public final class Destination {
  public static final String URL_VARIABLE = "UPLOAD_URL";
  public static final String TOKEN_VARIABLE = "UPLOAD_TOKEN";

  private final URI url;
  private final Optional<String> authorization;

  /** Takes an empty token for none. */
  public Destination(Setting address, String token) {
    url =
        parse(address.text().strip())
            .orElseThrow(
                () ->
                    Failure.BAD_INPUT.error(
                        "%s is not an http:// or https:// URL. Quote it for the shell, and write"
                            + " spaces as %%20. It is not shown here, since it may be secret.",
                        address.origin()));
    if (!token.strip().matches("[ -~]*")) {
      throw Failure.BAD_INPUT.error(
          "the variable "
              + TOKEN_VARIABLE
              + " has characters that HTTP cannot carry. Set it to the token alone, on one line.");
    }
    authorization =
        token.isBlank()
            ? Optional.ofNullable(url.getUserInfo())
                .map(login -> "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
            : Optional.of("Bearer " + token.strip());
  }

  /** Whether each run gets a name of its own there. */
  boolean isFolder() {
    return url.getRawPath().isEmpty() || url.getRawPath().endsWith("/");
  }

  /** The name is for a folder alone, and must be escaped already. */
  URI target(String name) {
    return URI.create(
        origin(url)
            + (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
            + (isFolder() ? name : "")
            + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery()));
  }

  /** Returns the login, but never for another scheme, host or port. */
  Optional<String> authorizationFor(URI target) {
    return authorization.filter(_ -> origin(target).equalsIgnoreCase(origin(url)));
  }

  static String shown(URI target) {
    return origin(target) + target.getRawPath();
  }

  static Optional<URI> parse(String text) {
    try {
      return Optional.of(new URI(new URI(text).toASCIIString()))
          .filter(
              url ->
                  String.valueOf(url.getScheme()).matches("(?i)https?")
                      && url.getHost() != null
                      && url.getPort() <= 65535);
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  private static String origin(URI url) {
    return url.getScheme() + "://" + url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
  }
}
