package gpubench.results.upload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Setting;
import java.net.IDN;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The URL to which results are uploaded, and the token or password for it.
 *
 * <p>The URL is taken as a person typed or pasted it. What has only one reading is repaired, and
 * anything else is refused with its cause. No message ever shows the token, the password or the
 * URL's query. No refusal repeats the URL, since any part of it may be secret.
 */
public final class Destination {
  public static final String URL_VARIABLE = "UPLOAD_URL";
  public static final String TOKEN_VARIABLE = "UPLOAD_TOKEN";

  private static final Pattern WRAPPING =
      Pattern.compile("(?s)[\\s\\p{Z}\\uFEFF]*+(?:['\"`<‘“](.*)['\"`>’”]|(.*?))[\\s\\p{Z}]*");
  // The login ends at the last @ before the path, as it does in browsers.
  private static final Pattern PARTS =
      Pattern.compile(
          "(?is)(?<scheme>https?)://(?<authority>(?:(?<login>[^/?#]*)@)?(?<server>[^/?#]*))"
              + "(?<rest>(?<resource>[^#]*).*)");
  private static final Pattern SERVER =
      Pattern.compile("(?<host>\\[[^\\]]*\\]|[^:]*)(?::(?<port>[^:]*))?");
  private static final Pattern UNESCAPED =
      Pattern.compile("%(?!\\p{XDigit}{2})|[^\\w%.~!$&'()*+,;=:@/?-]");
  private static final int MAX_PORT = 65535;

  /** The address without its login, escaped and in ASCII. */
  final URI url;

  final boolean hasToken;
  private final Optional<String> authorization;
  private final String givenAs;

  /** The token is empty if there is none. */
  public Destination(Setting address, String token) {
    givenAs = address.origin();
    Matcher parts = partsOf(address.text());
    url = urlOf(parts);
    if (!token.strip().matches("[ -~]*")) {
      throw new BadInputException(
          "the variable %s has characters that HTTP cannot carry. Set it to the token alone, on"
              + " one line.",
          TOKEN_VARIABLE);
    }
    hasToken = !token.isBlank();
    authorization =
        hasToken
            ? Optional.of("Bearer " + token.strip().replaceFirst("(?i)^Bearer +", ""))
            : Optional.ofNullable(parts.group("login")).map(login -> "Basic " + basicLogin(login));
  }

  /** Whether there is a token, or a user and password. */
  boolean hasLogin() {
    return authorization.isPresent();
  }

  /** Whether each run gets a name of its own there. */
  boolean isFolder() {
    return url.getRawPath().isEmpty() || url.getRawPath().endsWith("/");
  }

  /** Returns the URL for one zip. The name must be escaped, and counts only for a folder. */
  URI target(String name) {
    String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    return URI.create(origin(url) + path + (isFolder() ? name : "") + query);
  }

  /** Returns the Authorization header, but only for the user's own scheme, host and port. */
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

  private Matcher partsOf(String typed) {
    String text = WRAPPING.matcher(typed).replaceFirst("$1$2").strip();
    if (Pattern.matches("(?s).*\\p{Cc}.*", text)) {
      throw refusal("has a line break or another control character. Put it on one line.");
    }
    Matcher parts = PARTS.matcher(text);
    if (!parts.matches()) {
      throw refusal(faultOfTheScheme(text));
    }
    if (passwordMayGoOn(parts)) {
      throw refusal(
          "seems to have a /, ? or # in its password. Write those as %2F, %3F and %23. If the last"
              + " @ belongs to the path instead, write it as %40.");
    }
    String resource = parts.group("resource");
    if (Pattern.matches(".*\\p{Z}.*", parts.group("server") + resource)) {
      throw refusal("has a space. Remove it, or write it as %20.");
    }
    if (resource.contains("\\")) {
      throw refusal(
          "has a backslash, which a shell or JSON probably left in it. Remove each one, and write"
              + " \\u0026 as &.");
    }
    if (resource.contains("&amp;")) {
      throw refusal("has &amp; from a web page's source. Write each as &.");
    }
    return parts;
  }

  private URI urlOf(Matcher parts) {
    String scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
    String server = server(parts.group("server"));
    URI url;
    try {
      url = new URI(scheme + "://" + server + escaped(parts.group("resource")));
    } catch (URISyntaxException _) {
      throw refusal("has no valid IPv6 address between its brackets. Correct it.");
    }
    if (url.getHost() == null && scheme.equals("https")) {
      throw refusal(
          "has a host name that Java cannot check a certificate for, such as one with an"
              + " underscore. Use another name of that server, or its IP address.");
    }
    return url;
  }

  private static String faultOfTheScheme(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    if (lower.matches("(s3a?|gs|gcs|r2|b2|oss|az|abfss?|wasbs?)://.*")) {
      return "names a bucket ("
          + lower.substring(0, lower.indexOf(':'))
          + "://), but gpubench uploads only by HTTP. Give a presigned https:// URL for a PUT.";
    }
    if (lower.matches("(file:|/(?!/)|\\.\\.?/|~/).*")) {
      return "names a local folder, but must be an http:// or https:// URL. Use --out to put a run"
          + " into a folder.";
    }
    if (lower.matches("['\"`<‘“].*")) {
      return "starts with a quotation mark that is never closed. Remove it.";
    }
    if (lower.matches("https?[:;/\\\\].*")) {
      return "has a mistake after http or https. Write exactly :// there.";
    }
    if (lower.matches("[a-z][a-z\\d+.-]*://.*")) {
      return "has a scheme other than http:// or https://, but gpubench uploads only by HTTP PUT."
          + " Give the URL of a WebDAV folder, or a presigned URL.";
    }
    return "does not start with a scheme. Put https:// or http:// in front of the host.";
  }

  /**
   * Whether a later @ may be the true end of the login. Reading it otherwise would send a part of
   * the password to a wrong host, and print it. A path may hold an e-mail address, though.
   */
  private static boolean passwordMayGoOn(Matcher parts) {
    String login = parts.group("login");
    boolean plainlyAServer =
        parts.group("server").matches("(\\[.*\\]|[^:]*\\.[^:]*|(?i)localhost)(:\\d+)?")
            && (login == null || !login.substring(login.indexOf(':') + 1).contains("@"));
    return parts.group("rest").contains("@")
        && parts.group("authority").contains(":")
        && !plainlyAServer;
  }

  private String server(String text) {
    Matcher server = SERVER.matcher(text);
    if (!server.matches()) {
      throw refusal(
          "has several colons in its host. Put an IPv6 address in brackets, as in"
              + " http://[::1]:8080/, and end a login with @.");
    }
    String host = server.group("host");
    if (host.isEmpty()) {
      throw refusal("has no host after its ://. A shell variable in it may be unset.");
    }
    if (!host.startsWith("[")) {
      try {
        host = IDN.toASCII(host);
      } catch (IllegalArgumentException _) {
        host = "";
      }
      if (!host.matches("[\\w.-]+")) {
        throw refusal(
            "has an invalid host name. Use only letters, digits, hyphens and single dots there.");
      }
    }
    String port = server.group("port");
    if (port == null || port.isEmpty()) {
      return host;
    }
    if (!port.matches("0*[1-9]\\d{0,4}") || Integer.parseInt(port) > MAX_PORT) {
      throw refusal(
          "has an invalid port after its host. Give a number from 1 to " + MAX_PORT + ".");
    }
    return host + ":" + Integer.parseInt(port);
  }

  /** Escapes that are there stay as they are, since a signature covers them. */
  private static String escaped(String text) {
    HexFormat escapes = HexFormat.of().withPrefix("%").withUpperCase();
    return UNESCAPED
        .matcher(text)
        .replaceAll(raw -> escapes.formatHex(raw.group().getBytes(UTF_8)));
  }

  /** A % that starts no escape stands for itself. */
  private static String basicLogin(String login) {
    String pair = login.contains(":") ? login : login + ":";
    // Escaping it all first keeps the decoder from taking a + for a space, or refusing a lone %.
    String decoded = URLDecoder.decode(escaped(pair).replace("+", "%2B"), ISO_8859_1);
    return Base64.getEncoder().encodeToString(decoded.getBytes(ISO_8859_1));
  }

  private BenchException refusal(String causeAndFix) {
    return new BadInputException(
        "%s %s The URL is not shown here, since it may be secret.", givenAs, causeAndFix);
  }
}
