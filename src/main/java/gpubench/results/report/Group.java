package gpubench.results.report;

import gpubench.results.Run;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The runs of one hash at one size, fastest first. Only these may be ranked together. */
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
        String digest = group.getFirst().run().pack().shortDigest();
        title = Text.unused(title + " (pack " + digest + ")", taken);
      }
      group.sort(descending(ReportedRun::rankedRate));
      titled.add(new Group(Text.oneLine(title), List.copyOf(group)));
    }
    return titled;
  }

  /** Puts the run with the highest figure first, and those without the figure last. */
  private static Comparator<ReportedRun> descending(
      Function<ReportedRun, Optional<Double>> figure) {
    return Comparator.comparingDouble(run -> -figure.apply(run).orElse(0.0));
  }

  private static boolean admits(List<ReportedRun> group, ReportedRun reported) {
    if (reported.isStandIn() || group.getFirst().isStandIn()) {
      return false;
    }
    Run run = reported.run();
    return group.getFirst().run().measuresTheSameAs(run)
        && group.stream().noneMatch(member -> member.run().pack().contradicts(run.pack()));
  }

  /** One hash may have several titles. A title that only adds marks to another is left out. */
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

  /** Says which run leads in speed, in energy and in cost, where any run has that figure. */
  List<String> leaders() {
    String perMoney = Column.thousand(unit()) + " per unit";
    return Stream.of(
            leader("Fastest", ReportedRun::rankedRate, unit().perSecond()),
            leader("Most per joule", ReportedRun::mhashPerJoule, unit().word() + "/J"),
            leader("Most for the money", ReportedRun::ghashPerUnitOfMoney, perMoney))
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<String> leader(
      String title, Function<ReportedRun, Optional<Double>> figure, String unit) {
    List<ReportedRun> ranked = new ArrayList<>(members);
    ranked.removeIf(each -> figure.apply(each).isEmpty());
    ranked.sort(descending(figure));
    if (ranked.isEmpty()) {
      return Optional.empty();
    }
    ReportedRun best = ranked.getFirst();
    double top = figure.apply(best).orElseThrow();
    String line = title + ": " + nameAndDoubts(best) + ", with " + unit().number(top) + " " + unit;
    if (ranked.size() == 1) {
      return Optional.of(line + ". No other run has this figure.");
    }
    ReportedRun second = ranked.get(1);
    double lead = top / figure.apply(second).orElseThrow();
    line += ", " + Text.fixed(100 * (lead - 1), 1) + "% ahead of " + nameAndDoubts(second);
    if (!best.shownRate().orElseThrow().exceedsTheNoise(lead, second.shownRate().orElseThrow())) {
      line += ", which is within the noise";
    } else if (Math.log(lead) < best.run().speedNoiseBetweenRuns(second.run())) {
      line += ". Separate runs on a CPU can differ that much by chance";
    }
    return Optional.of(line + ".");
  }

  private String nameAndDoubts(ReportedRun member) {
    return nameOf(member) + member.doubtsInBrief();
  }
}
