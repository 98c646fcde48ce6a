package gpubench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.testing.TestDevices;
import gpubench.testing.TestPacks;
import gpubench.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FleetFolderTest {
  private static final Path RELEASED = Path.of("src/test/resources/stored/fleet-1");

  @Test
  void aReleasedFleetFolderOpensWhole(@TempDir Path copy) throws IOException {
    try (Fleet folder =
        Fleet.resume(TestPacks.copy(RELEASED, copy.resolve("fleet")), TestDevices.silent())) {
      assertThat(Json.pretty(folder.stored))
          .isEqualTo(Files.readString(RELEASED.resolve("plan.json")));
      assertThat(Json.parse(Json.pretty(folder.hosts)))
          .isEqualTo(Json.parse(Files.readString(RELEASED.resolve("status.json"))).get("hosts"));
    }
  }
}
