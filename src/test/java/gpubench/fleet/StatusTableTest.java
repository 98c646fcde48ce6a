package gpubench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import gpubench.results.compare.Comparison;
import gpubench.testing.TestDevices;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTableTest {
  @Test
  void theTableFitsTheTerminalAndShowsTheBusyHosts(@TempDir Path out) {
    List<String> drawn = new ArrayList<>();
    StatusTable.Screen screen =
        (StatusTable.Screen)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StatusTable.Screen.class},
                (_, method, arguments) ->
                    method.getName().equals("height")
                        ? (Object) 5
                        : drawn.addAll(
                            ((List<?>) arguments[0]).stream().map(String::valueOf).toList()));
    FleetPlan plan =
        new FleetPlan(
            IntStream.range(0, 9)
                .mapToObj(i -> new FleetPlan.Machine("pod\u001b" + i, null, null))
                .toList(),
            new FleetPlan.Workload(List.of(), "", 1, 1, 1),
            null,
            "",
            null,
            1,
            null,
            null,
            Comparison.Rules.DEFAULT,
            false);
    try (Fleet folder =
        Fleet.create(out, plan, _ -> new Payload("", List.of()), TestDevices.silent())) {
      HostStatus busy = folder.hosts.getLast();
      busy.enter(HostStatus.State.RUNNING, "");
      busy.step = "raw";
      busy.mhashPerS = 812.44;
      busy.secondsLeft = 65L;
      new StatusTable(screen).show(folder);
    }
    assertThat(drawn).hasSize(4).element(1).asString().matches("pod 8 +raw +812.4 +1 min 5 s *");
  }
}
