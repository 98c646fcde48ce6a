package gpubench.results.upload;

import gpubench.system.error.BadInputException;
import gpubench.text.Setting;
import java.net.URI;
import java.util.Optional;

/**
 * The URL to which results are uploaded, and the token or password for it. No message ever shows
 * the token, the password or the URL's query.
 */
public final class Destination {
  public static final String URL_VARIABLE = "UPLOAD_URL";
  public static final String TOKEN_VARIABLE = "UPLOAD_TOKEN";

  private final URI url;
  private final boolean hasToken;
  private final Optional<String> authorization;

  /** The token is empty if there is none. */
  public Destination(Setting address, String token) {
    TypedUrl typed = TypedUrl.read(address);
    url = typed.url();
    if (!token.strip().matches("[ -~]*")) {
      throw new BadInputException(
          "the variable "
              + TOKEN_VARIABLE
              + " has characters that HTTP cannot carry. Set it to the token alone, on one line.");
    }
    hasToken = !token.isBlank();
    authorization =
        hasToken
            ? Optional.of("Bearer " + token.strip().replaceFirst("(?i)^Bearer +", ""))
            : Optional.ofNullable(typed.basicLogin()).map(login -> "Basic " + login);
  }

  boolean hasToken() {
    return hasToken;
  }

  /** Whether there is a token, or a user and password. */
  boolean hasLogin() {
    return authorization.isPresent();
  }

  /** Whether each run gets a name of its own there. */
  boolean isFolder() {
    return url.getRawPath().isEmpty() || url.getRawPath().endsWith("/");
  }

  /**
   * Returns the URL for one zip. The name is used only if the URL is a folder, and must be escaped.
   */
  URI target(String name) {
    return URI.create(
        origin(url)
            + (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
            + (isFolder() ? name : "")
            + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery()));
  }

  /**
   * Returns the Authorization header, or nothing for another scheme, host or port than the user's.
   */
  Optional<String> authorizationFor(URI target) {
    return origin(target).equalsIgnoreCase(origin(url)) ? authorization : Optional.empty();
  }

  static String shown(URI target) {
    String shown = origin(target) + target.getRawPath();
    // What looks like a port and a path may be a password with a slash in it.
    return shown.replaceFirst("(?s):\\d+/.*@", ":...@");
  }

  private static String origin(URI url) {
    return url.getScheme() + "://" + url.getRawAuthority();
  }
}
