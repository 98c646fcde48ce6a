package gpubench.results.upload;

import gpubench.system.Progress;
import gpubench.system.Version;
import gpubench.system.error.BenchException;
import gpubench.system.error.StoppedException;
import gpubench.text.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends one file by HTTP PUT, with retries and redirects.
 *
 * @param timeout the time that one attempt may take
 * @param firstPause the pause after a failed attempt, which doubles each time
 */
record Put(Destination destination, Duration timeout, Duration firstPause, Progress progress) {
  private static final int ATTEMPTS = 4;
  private static final int MAX_REDIRECTS = 5;
  private static final int MAX_RETRY_AFTER_SECONDS = 30;
  // A 302 mostly leads to a sign-in page, which would answer 200 and store nothing.
  private static final Set<Integer> REDIRECTS = Set.of(301, 307, 308);

  static {
    // The client reads this once, when it is first used. See addressedTo.
    System.setProperty("jdk.httpclient.allowRestrictedHeaders", "host");
  }

  /** A failed attempt. {@code pause} is what the server asked for, or null if no retry helps. */
  private record Setback(String reason, @Nullable Duration pause) {}

  /** Returns why the upload failed, or nothing if it succeeded. */
  Optional<String> send(URI target, byte[] zip) {
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    try {
      for (int attempt = 1; ; attempt++) {
        Setback setback = attempt(client, target, zip);
        if (setback == null || setback.pause() == null || attempt == ATTEMPTS) {
          return Optional.ofNullable(setback).map(Setback::reason);
        }
        progress.note("upload: " + setback.reason() + "; trying again");
        Duration backoff = firstPause.multipliedBy(1L << (attempt - 1));
        Thread.sleep(Collections.max(List.of(setback.pause(), backoff)));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.of("it was interrupted");
    } finally {
      client.shutdownNow();
    }
  }

  private @Nullable Setback attempt(HttpClient client, URI first, byte[] zip)
      throws InterruptedException {
    URI target = first;
    try {
      for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        HttpResponse<InputStream> response =
            client.send(request(target, zip), HttpResponse.BodyHandlers.ofInputStream());
        // The body is never read: it might not end, and might repeat the secrets.
        response.body().close();
        if (!REDIRECTS.contains(response.statusCode())) {
          return judge(response, new Diagnosis(destination, target));
        }
        target = redirected(target, response.headers().firstValue("Location").orElse(""));
      }
      return new Setback(
          "the server redirects in a circle (give the address that takes the PUT)", null);
    } catch (BenchException e) {
      return new Setback(e.getMessage(), null);
    } catch (IllegalArgumentException e) {
      return new Setback("the server's answer is malformed", Duration.ZERO);
    } catch (IOException e) {
      Duration pause = Diagnosis.isAboutTheCertificate(e) ? null : Duration.ZERO;
      return new Setback(new Diagnosis(destination, target).ofError(e), pause);
    }
  }

  private HttpRequest request(URI target, byte[] zip) throws UnknownHostException {
    // It names no content type, since a presigned URL may have signed that it has none.
    // The time covers the sending too, so a large file gets a second more for each 64 KiB.
    HttpRequest.Builder request =
        addressedTo(target)
            .timeout(timeout.plusSeconds(zip.length >> 16))
            .header("User-Agent", "gpubench/" + Version.current().version())
            .PUT(HttpRequest.BodyPublishers.ofByteArray(zip));
    destination.authorizationFor(target).ifPresent(value -> request.header("Authorization", value));
    return request.build();
  }

  /**
   * Java's client refuses a host name with an underscore, which Docker Compose's services often
   * have. Such a request goes to the host's address, and carries the name in its Host header.
   */
  private static HttpRequest.Builder addressedTo(URI target) throws UnknownHostException {
    if (target.getHost() != null) {
      return HttpRequest.newBuilder(target);
    }
    String server = target.getRawAuthority();
    String name = server.split(":", 2)[0];
    String address = InetAddress.getByName(name).getHostAddress();
    String afterTheName = target.toString().substring(("http://" + name).length());
    String literal = address.contains(":") ? "[" + address + "]" : address;
    return HttpRequest.newBuilder(URI.create("http://" + literal + afterTheName))
        .header("Host", server);
  }

  private static URI redirected(URI from, String location) {
    if (location.isBlank()) {
      throw new StoppedException(
          "the server redirects, but does not say where (S3 does so for a bucket in another region;"
              + " use that region's address)");
    }
    URI next;
    try {
      next = new Destination(new Setting("Location", from.resolve(location).toString()), "").url;
    } catch (IllegalArgumentException | BenchException _) {
      throw new StoppedException(
          "the server redirects to a malformed address (give the address that takes the PUT)");
    }
    if (from.getScheme().equals("https") && !next.getScheme().equals("https")) {
      throw new StoppedException(
          "the server redirects to an address that is not encrypted (give the https:// address that"
              + " takes the PUT)");
    }
    return next;
  }

  private static @Nullable Setback judge(HttpResponse<?> response, Diagnosis diagnosis) {
    int status = response.statusCode();
    if (status / 100 == 2) {
      return null;
    }
    String reason = diagnosis.ofAnswer(status);
    if (status != 408 && status != 429 && status / 100 != 5) {
      return new Setback(reason, null);
    }
    String header = response.headers().firstValue("Retry-After").orElse("");
    int retryAfter = header.matches("\\d{1,9}") ? Integer.parseInt(header) : 0;
    return new Setback(reason, Duration.ofSeconds(Math.min(MAX_RETRY_AFTER_SECONDS, retryAfter)));
  }
}
