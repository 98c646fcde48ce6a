package gpubench.results.upload;

import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/**
 * Explains a failed PUT to {@code target}, with the cure in brackets. It repeats nothing that the
 * server sent, since that may contain the token or the signature.
 */
record Diagnosis(Destination destination, URI target) {
  private static final String TOKEN = Destination.TOKEN_VARIABLE;
  private static final List<String> SIGNATURES =
      List.of("x-amz-signature", "x-goog-signature", "signature", "sig");
  private static final List<String> BEFORE_A_SIGNATURE =
      List.of("x-amz-algorithm", "x-goog-algorithm", "awsaccesskeyid", "sv", "sp");
  private static final DateTimeFormatter SIGNING_DATE =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssX", Locale.ROOT);

  String ofAnswer(int status) {
    String cause =
        switch (status) {
          case 302, 303 -> "it may want a sign-in; give the address that takes the PUT";
          case 400 -> ofPresignedUrl().orElseGet(this::ofBadRequest);
          case 401, 403 -> ofPresignedUrl().orElseGet(() -> ofLogin(status));
          case 404, 409 ->
              status == 409 && !destination.isFolder()
                  ? "the name may be a folder's, or its folder may be missing; end a folder's URL"
                      + " with /"
                  : "the folder or bucket does not exist there; create it, or correct the path";
          case 405, 501 ->
              "it takes no PUT at this path; "
                  + (destination.isFolder() ? "" : "end a folder's URL with /, or ")
                  + "turn on WebDAV there";
          case 407 -> "the proxy wants a login; use a proxy that needs none";
          case 413 ->
              "the zip is too large for it; raise its limit, such as nginx's client_max_body_size";
          case 429 -> "it has had too many requests; wait a while";
          case 502, 503, 504 -> "it is overloaded, or the service behind it is down";
          case 507 -> "its storage is full; free some space there";
          default -> status / 100 == 5 ? "the fault is the server's; see its log" : "";
        };
    return "the server answers " + status + (cause.isEmpty() ? "" : " (" + cause + ")");
  }

  String ofError(IOException error) {
    String messages = causes(error).map(Throwable::getMessage).collect(Collectors.joining("\n"));
    String proxy = proxyHint();
    if (has(error, UnresolvedAddressException.class) || has(error, UnknownHostException.class)) {
      return "the host name is unknown (check its spelling, and this machine's DNS" + proxy + ")";
    }
    if (has(error, CertificateExpiredException.class)
        || has(error, CertificateNotYetValidException.class)) {
      return "the server's certificate has expired or is not valid yet (check this machine's"
          + " clock, or renew the certificate)";
    }
    if (isAboutTheCertificate(error)) {
      return messages.matches("(?s).*No (subject alternative|name matching).*")
          ? "the server's certificate is for another host name (use the name that it holds)"
          : "the server's certificate is not trusted (if a private authority signed it, name that"
              + " with Java's -Djavax.net.ssl.trustStore)";
    }
    if (has(error, SSLException.class)) {
      return "the secure connection failed (if this port speaks plain HTTP, write http://)";
    }
    if (error instanceof HttpConnectTimeoutException
        || has(error, NoRouteToHostException.class)
        || messages.contains("unreachable")) {
      String fix = "check its address, and any firewall on the way" + proxy;
      return "the server cannot be reached (" + fix + ")";
    }
    if (error instanceof HttpTimeoutException) {
      return "no answer in time (the server or the link is too slow)";
    }
    if (error instanceof ConnectException) {
      return "the connection was refused (check the port, and that the server is running)";
    }
    return "the connection broke (check the network, and the server's limit on an upload's size"
        + (isEncrypted() ? ")" : "; the port may also want https://)");
  }

  /** Whether the certificate was refused, which no retry can change. */
  static boolean isAboutTheCertificate(IOException error) {
    return has(error, SSLException.class) && has(error, GeneralSecurityException.class);
  }

  /** Explains the refusal of a presigned URL of S3, Google Cloud Storage or Azure. */
  private Optional<String> ofPresignedUrl() {
    Map<String, String> query = new HashMap<>();
    for (String field : Objects.toString(target.getQuery(), "").split("&", -1)) {
      String[] parts = field.split("=", 2);
      query.put(parts[0].toLowerCase(Locale.ROOT), parts[parts.length - 1]);
    }
    if (SIGNATURES.stream().noneMatch(query::containsKey)) {
      String cut =
          "the presigned URL has no signature; a shell cuts it at the first & unless it is in"
              + " quotes";
      return BEFORE_A_SIGNATURE.stream().anyMatch(query::containsKey)
          ? Optional.of(cut)
          : Optional.empty();
    }
    Instant expiry = expiry(query);
    if (Instant.now().isAfter(expiry)) {
      return Optional.of("the presigned URL expired at " + expiry + "; make a new one");
    }
    if (destination.authorizationFor(target).isPresent()) {
      String fix = destination.hasToken ? "unset " + TOKEN : "remove the user and password";
      return Optional.of("a presigned URL takes no other login; " + fix);
    }
    return Optional.of(
        "it refuses the URL's signature; sign it for a PUT with no content type, with a key that"
            + " may write there and has not expired");
  }

  /** Returns the end of time if the query names no expiry, or none that can be read. */
  private static Instant expiry(Map<String, String> query) {
    try {
      for (String prefix : List.of("x-amz-", "x-goog-")) {
        String signed = query.get(prefix + "date");
        String seconds = query.get(prefix + "expires");
        if (signed != null && seconds != null) {
          return SIGNING_DATE.parse(signed, Instant::from).plusSeconds(Integer.parseInt(seconds));
        }
      }
      String epochSeconds = query.get("expires");
      return epochSeconds != null
          ? Instant.ofEpochSecond(Long.parseLong(epochSeconds))
          : Instant.parse(query.getOrDefault("se", ""));
    } catch (DateTimeException | NumberFormatException _) {
      return Instant.MAX;
    }
  }

  private String ofBadRequest() {
    return isEncrypted()
        ? "it does not understand the request; check that the URL is whole, and takes a PUT"
        : "the port may want https://; otherwise check that the URL is whole, and takes a PUT";
  }

  private String ofLogin(int status) {
    if (destination.authorizationFor(target).isEmpty()) {
      if (destination.hasLogin()) {
        return "a redirect led to another server, which is not sent the login; give that server's"
            + " URL";
      }
      String cause = target.getRawQuery() == null ? "it got no login" : "the URL may have expired";
      String others = ", put user:password@ before the host, or use a new presigned URL";
      return cause + "; set " + TOKEN + others;
    }
    String login = destination.hasToken ? "the token in " + TOKEN : "the URL's user and password";
    return status == 401
        ? "it does not accept " + login + "; check for a typing error or an expiry"
        : "it does not let " + login + " write there; check the permissions and the path";
  }

  private boolean isEncrypted() {
    return target.getScheme().equalsIgnoreCase("https");
  }

  private String proxyHint() {
    String scheme = isEncrypted() ? "https" : "http";
    boolean ignored =
        System.getProperty(scheme + ".proxyHost") == null
            && System.getenv().keySet().stream().anyMatch((scheme + "_proxy")::equalsIgnoreCase);
    return ignored
        ? String.format("; Java ignores %s_proxy, and takes -D%s.proxyHost", scheme, scheme)
        : "";
  }

  private static boolean has(Throwable error, Class<? extends Throwable> type) {
    return causes(error).anyMatch(type::isInstance);
  }

  private static Stream<Throwable> causes(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause);
  }
}
