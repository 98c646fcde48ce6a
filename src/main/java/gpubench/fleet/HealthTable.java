package gpubench.fleet;

import gpubench.results.health.Bandwidth;
import gpubench.results.health.Health;
import gpubench.results.health.MemoryFindings;
import gpubench.results.stored.FolderSearch;
import gpubench.system.error.BenchException;
import gpubench.text.Markdown;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The summary of a fleet that ran health checks: one row for each card, and what to tell whom. */
record HealthTable(Fleet fleet) {
  private static final List<String> HEADINGS =
      List.of("host", "device", "verdict", "MiB tested", "errors", "GB/s", "of peak", "problems");

  /** Returns the table, and below it the conclusion about each card that is not healthy. */
  List<String> lines() {
    List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    List<String> conclusions = new ArrayList<>();
    for (HostStatus host : fleet.hosts) {
      List<Health> checks = checksOf(host);
      for (Health health : checks) {
        rows.add(row(host, health));
        if (health.verdict() != Health.Verdict.HEALTHY) {
          conclusions.add("- " + Markdown.escaped(host.label + ": " + health.conclusion()));
        }
      }
      boolean isExplained = checks.stream().anyMatch(health -> health.verdict() == null);
      if (host.state != HostStatus.State.FINISHED && !isExplained) {
        rows.add(List.of(host.label, "", "none", "", "", "", "", outcomeOf(host)));
      }
    }
    List<String> lines = new ArrayList<>(Markdown.table(rows));
    if (!conclusions.isEmpty()) {
      lines.add("");
      lines.addAll(conclusions);
    }
    return lines;
  }

  List<Health> checks() {
    return fleet.hosts.stream().flatMap(host -> checksOf(host).stream()).toList();
  }

  /**
   * Returns the latest check of each of the host's cards, since --resume may have repeated some.
   */
  private List<Health> checksOf(HostStatus host) {
    Map<Integer, Health> latestByDevice = new TreeMap<>();
    for (String name : host.runs) {
      try {
        Health health =
            FolderSearch.at(fleet.path().resolve(host.folder, name)).getFirst().health();
        latestByDevice.put(health.device().index(), health);
      } catch (BenchException _) {
        // The host's own row says that its results do not verify.
      }
    }
    return List.copyOf(latestByDevice.values());
  }

  private static List<String> row(HostStatus host, Health health) {
    MemoryFindings memory = health.memory();
    Bandwidth bandwidth = health.bandwidth();
    Double peak = bandwidth == null ? null : bandwidth.peakGbPerS();
    return List.of(
        host.label,
        health.device().number() + ": " + health.device().title(),
        health.verdictInWords(),
        memory.testedMib() + " of " + memory.totalMib(),
        memory.testedMib() == 0 ? "n/a" : String.valueOf(memory.errors()),
        bandwidth == null ? "n/a" : Text.figure(bandwidth.gbPerS(), 0),
        bandwidth == null || peak == null
            ? "n/a"
            : Text.fixed(100 * bandwidth.gbPerS() / peak, 0) + "%",
        health.verdict() == null ? outcomeOf(host) : health.problemNames());
  }

  private static String outcomeOf(HostStatus host) {
    return host.state.word() + (host.reason.isEmpty() ? "" : ": " + host.reason);
  }
}
