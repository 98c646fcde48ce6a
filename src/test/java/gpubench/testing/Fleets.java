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

/** Stand-in bundles, and a look into a fleet's folder. */
public final class Fleets {
  /** A short real run on PoCL. The minutes follow. */
  public static final String RUN =
      "--quick --no-compile-times --batches 1 --tune none --no-ceiling --pack2 none --sweep none"
          + " --lane opencl --minutes ";

  /** Runs the jar where it lies. */
  public static final String REAL = "exec '" + Cli.JAVA + "' -jar '" + Cli.JAR + "' \"$@\"";

  /** Leaves the stored run, as if it had been measured. */
  public static final String COPY = "mkdir out; cp -r '" + StoredRuns.REAL + "' out";

  private Fleets() {}

  /** A bundle whose launcher is that shell script. */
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

  /** As "skipped: the reason". */
  public static List<String> outcomes(Path out) throws IOException {
    return hosts(out).stream()
        .map(host -> host.get("state").asText() + ": " + host.get("reason").asText())
        .toList();
  }

  public static void await(Cli.Running fleet, Callable<Boolean> condition) throws Exception {
    for (int tries = 0; !condition.call(); tries++) {
      assertThat(fleet.process().waitFor(100, TimeUnit.MILLISECONDS) || tries > 1800)
          .as("in vain: %s", Files.readString(fleet.streams().resolve("err")))
          .isFalse();
    }
  }
}
