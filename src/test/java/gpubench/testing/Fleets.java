package gpubench.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gpubench.system.Folders;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/**
 * Makes small stand-ins for the bundle that a fleet sends to its hosts, and reads a fleet's status.
 */
public final class Fleets {
  /** The options of a short run on PoCL. Append the number of minutes. */
  public static final String RUN =
      "--quick --no-compile-times --batches 1 --tune none --no-ceiling --pack2 none --sweep none"
          + " --lane opencl --minutes ";

  /** A script for {@link #bundle} that runs the real jar, which saves making a Java runtime. */
  public static final String REAL =
      String.format("exec '%s' '%s' -jar '%s' \"$@\"", Cli.JAVA, QuickStart.OPTIONS, Cli.JAR);

  /** A script for {@link #bundle} that copies a stored run in place of measuring one. */
  public static final String COPY = "mkdir out; cp -r '" + StoredRuns.REAL + "' out";

  private Fleets() {}

  /** Makes a bundle whose launcher is that shell script. */
  public static Path bundle(Path folder, String script) throws Exception {
    Path stage = Files.createTempDirectory(folder, "bundle");
    Path launcher =
        Files.writeString(
            Files.createDirectory(stage.resolve("gpubench")).resolve("gpubench"),
            "#!/bin/sh\n" + script + "\n");
    assertThat(launcher.toFile().setExecutable(true)).isTrue();
    new Cli(stage, "tar").run("-czf bundle.tar.gz gpubench").expect(0);
    return stage.resolve("bundle.tar.gz");
  }

  public static Path latest(Path out) {
    return Folders.list(out, "fleet-*").getLast();
  }

  public static List<JsonNode> hosts(Path out) throws IOException {
    List<Path> fleets = Folders.list(out, "fleet-*");
    return fleets.isEmpty() || !Files.exists(fleets.getLast().resolve("status.json"))
        ? List.of()
        : Json.parse(Files.readString(fleets.getLast().resolve("status.json")))
            .get("hosts")
            .valueStream()
            .toList();
  }

  /** Returns each host's state and reason, such as "skipped: it is out of disk". */
  public static List<String> outcomes(Path out) throws IOException {
    return hosts(out).stream()
        .map(host -> host.get("state").asText() + ": " + host.get("reason").asText())
        .toList();
  }

  /** Waits for the condition, and fails if the program ends first. */
  public static void await(Cli.Running fleet, Callable<Boolean> condition) throws Exception {
    for (int tries = 0; !condition.call(); tries++) {
      assertThat(fleet.process().waitFor(100, TimeUnit.MILLISECONDS) || tries > 1800)
          .as("the condition never held: %s", Files.readString(fleet.streams().resolve("err")))
          .isFalse();
    }
  }
}
