package gpubench.results.report;

import gpubench.results.Run;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs of one hash at one size, fastest first. Only these may be ranked together. */
record Group(String title, List<ReportedRun> members) {
  static List<Group> of(List<ReportedRun> all) {
    List<List<ReportedRun>> groups = new ArrayList<>();
    // Runs with a full identity are grouped first, so that an older run which matches two hashes
    // cannot merge them.
    Comparator<ReportedRun> byEvidence =
        Comparator.comparing((ReportedRun each) -> each.run().pack().answers() == null)
            .thenComparing(each -> each.run().pack().hashId() == null);
    for (ReportedRun reported : all.stream().sorted(byEvidence).toList()) {
      groups.stream()
          .filter(group -> admits(group, reported))
          .findFirst()
          .ifPresentOrElse(
              group -> group.add(reported), () -> groups.add(new ArrayList<>(List.of(reported))));
    }
    List<String> subjects = groups.stream().map(Group::subject).toList();
    Set<String> taken = new HashSet<>();
    List<Group> titled = new ArrayList<>();
    for (List<ReportedRun> group : groups) {
      String title = subject(group);
      if (Collections.frequency(subjects, title) > 1) {
        String sha256 = group.getFirst().run().pack().sha256();
        title = Text.unused(String.format(Locale.ROOT, "%s (pack %.8s)", title, sha256), taken);
      }
      group.sort(Comparator.comparingDouble(ReportedRun::rate).reversed());
      titled.add(new Group(Text.oneLine(title), List.copyOf(group)));
    }
    return titled;
  }

  private static boolean admits(List<ReportedRun> group, ReportedRun reported) {
    if (reported.isStandIn() || group.getFirst().isStandIn()) {
      return false;
    }
    Run run = reported.run();
    return group.getFirst().run().measuresTheSameAs(run)
        && group.stream().noneMatch(member -> member.run().pack().contradicts(run.pack()));
  }

  /** One hash may go by several titles. Those that only add marks to another are left out. */
  private static String subject(List<ReportedRun> group) {
    List<String> titles = group.stream().map(each -> each.run().title()).distinct().toList();
    Run first = group.getFirst().run();
    if (group.getFirst().isStandIn()) {
      return first.title();
    }
    return titles.stream()
            .filter(title -> titles.stream().noneMatch(other -> title.startsWith(other + " (")))
            .collect(Collectors.joining(" and "))
        + first.pack().sizeInWords(first.datasetMib());
  }

  /** Returns the run's name, with its pack's title unless all runs of the group share one title. */
  String nameOf(ReportedRun member) {
    String own = member.run().pack().title();
    boolean alike = members.stream().allMatch(each -> each.run().pack().title().equals(own));
    return alike ? member.name() : member.name() + ", " + Text.oneLine(own);
  }

  HashUnit unit() {
    return members.getFirst().run().pack().unit();
  }

  /** Who leads by each measure that any run has. */
  List<String> leaders() {
    return Stream.of(
            leader("Fastest", ReportedRun::rate, unit().perSecond()),
            leader("Most per joule", ReportedRun::mhashPerJoule, unit().word() + "/J"),
            leader(
                "Most for the money",
                ReportedRun::ghashPerUnitOfMoney,
                Column.thousand(unit()) + " per unit"))
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<String> leader(
      String title, ToDoubleFunction<ReportedRun> measure, String unit) {
    List<ReportedRun> ranked =
        members.stream()
            .filter(each -> measure.applyAsDouble(each) > 0)
            .sorted(Comparator.comparingDouble(measure).reversed())
            .toList();
    if (ranked.isEmpty()) {
      return Optional.empty();
    }
    ReportedRun best = ranked.getFirst();
    String line =
        title
            + ": "
            + nameOf(best)
            + best.doubtsInBrief()
            + ", with "
            + unit().number(measure.applyAsDouble(best))
            + " "
            + unit;
    if (ranked.size() == 1) {
      return Optional.of(line + ". No other run has this figure.");
    }
    ReportedRun second = ranked.get(1);
    double lead = measure.applyAsDouble(best) / measure.applyAsDouble(second);
    return Optional.of(
        line
            + ", "
            + Text.fixed(100 * (lead - 1), 1)
            + "% ahead of "
            + nameOf(second)
            + second.doubtsInBrief()
            + noiseInWords(best, second, lead));
  }

  /** Ends a sentence about a lead. */
  private static String noiseInWords(ReportedRun best, ReportedRun second, double lead) {
    if (!best.differsBeyondNoise(second, lead)) {
      return ", which is within the noise.";
    }
    return Math.log(lead) < best.run().noiseBetweenRuns(second.run())
        ? ". Separate runs on a CPU can differ that much by chance."
        : ".";
  }
}
