package gpubench.results.upload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import gpubench.testing.TestDevices;
import gpubench.text.Setting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Servers that misbehave, on loopback. */
class PutTest {
  private final List<HttpServer> servers = new ArrayList<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<String> notes = new ArrayList<>();

  @AfterEach
  void stop() {
    servers.forEach(server -> server.stop(0));
  }

  @ParameterizedTest
  @CsvSource({
    "201,1,",
    "503 429 204,3,",
    "drop 201,2,",
    "stall 201,2,",
    "500 500 500 500 201,4,answers 500",
    "403 201,1,answers 403",
    "401,1,unset UPLOAD_TOKEN",
    "302,1,answers 302"
  })
  void onlyWhatMayPassIsTriedAgain(String answers, int tries, String failure) throws IOException {
    Optional<String> outcome = send(serve(answers.split(" ", -1)) + "/a%20b/?sig=s3cret");
    assertThat(requests).hasSize(tries).containsOnly("/a%20b/run.zip?sig=s3cret Bearer t0ken zip");
    assertThat(outcome.orElse("sent")).contains(failure == null ? "sent" : failure);
    assertThat(notes + outcome.toString()).doesNotContain("s3cret", "t0ken");
  }

  @Test
  void theTokenFollowsARedirectOnlyWithinItsServer() throws IOException {
    assertThat(send(serve("to /moved", "to " + serve("201") + "/elsewhere") + "/exact.zip"))
        .isEmpty();
    assertThat(requests)
        .containsExactly(
            "/exact.zip Bearer t0ken zip", "/moved Bearer t0ken zip", "/elsewhere null zip");
  }

  @Test
  void aRedirectWithNoAddressAndAClosedPortAreNamed() throws IOException {
    String server = serve("301");
    assertThat(send(server).orElseThrow()).contains("does not say where");

    stop();
    assertThat(send(server).orElseThrow()).contains("the connection was refused");
  }

  private Optional<String> send(String url) {
    Destination destination = new Destination(new Setting("url", url), "t0ken\n");
    return new Put(
            destination,
            Duration.ofSeconds(2),
            Duration.ofMillis(1),
            TestDevices.noting(notes::add))
        .send(destination.target("run.zip"), "zip".getBytes(UTF_8));
  }

  private String serve(String... script) throws IOException {
    Queue<String> answers = new ConcurrentLinkedDeque<>(List.of(script));
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            0,
            "/",
            exchange -> {
              requests.add(
                  exchange.getRequestURI()
                      + " "
                      + exchange.getRequestHeaders().getFirst("Authorization")
                      + " "
                      + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
              String answer = answers.remove();
              assertThat(exchange.getRequestHeaders().containsKey("Content-Type")).isFalse();
              if (answer.startsWith("to ")) {
                exchange.getResponseHeaders().add("Location", answer.substring(3));
                exchange.sendResponseHeaders(307, -1);
              } else if (answer.matches("\\d+")) {
                exchange.sendResponseHeaders(Integer.parseInt(answer), -1);
              }
              if (!answer.equals("stall")) {
                exchange.close();
              }
            });
    servers.add(server);
    server.start();
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }
}
