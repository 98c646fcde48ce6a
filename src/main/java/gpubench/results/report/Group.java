package gpubench.results.report;

import gpubench.pack.Packs;
import gpubench.results.Answer;
import gpubench.results.Curve;
import gpubench.results.Run;
import gpubench.results.Tag;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The runs of one hash at one size, fastest first. Only these may be ranked together. A group's
 * section has that ranking, and the runs' plots and summaries.
 */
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
    List<String> plain = new ArrayList<>(titles);
    plain.removeIf(title -> titles.stream().anyMatch(other -> title.startsWith(other + " (")));
    return String.join(" and ", plain) + first.pack().sizeInWords(first.datasetMib());
  }

  /** Returns the run's name, with its pack's title unless all runs of the group share one title. */
  private String nameOf(ReportedRun member) {
    String own = member.run().pack().title();
    boolean alike = members.stream().allMatch(each -> each.run().pack().title().equals(own));
    return alike ? member.name() : member.name() + ", " + Text.oneLine(own);
  }

  HashUnit unit() {
    return members.getFirst().run().pack().unit();
  }

  /** Says which run leads in speed, in energy and in cost, where any run has that figure. */
  List<String> leaders() {
    String perMoney = Ranking.thousand(unit()) + " per unit";
    var speed = leader("Fastest", ReportedRun::rankedRate, unit().perSecond());
    var energy = leader("Most per joule", ReportedRun::mhashPerJoule, unit().word() + "/J");
    var money = leader("Most for the money", ReportedRun::ghashPerUnitOfMoney, perMoney);
    return Stream.of(speed, energy, money).flatMap(Optional::stream).toList();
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

  /** Returns the page of a single run, which starts with its summary. */
  Section alone() {
    ReportedRun only = members.getFirst();
    Run run = only.run();
    List<String> findings = Summary.findings(run, only.description());
    var block = new Section.Block("", findings, Summary.warnings(run), List.of(), plots(true));
    var setUp = new Section.Story("Set-up", true, List.of(), List.of(), facts(only));
    return new Section(Summary.headline(run), false, List.of(block), List.of(setUp));
  }

  /** On a study's page the section is folded, and the answers' plots are shown elsewhere. */
  Section among(boolean inAStudy) {
    List<Section.Story> stories = new ArrayList<>();
    for (ReportedRun member : members) {
      Run run = member.run();
      String line = member.name() + ": " + Summary.headline(run);
      List<String> findings = Summary.findings(run, member.description());
      stories.add(new Section.Story(line, false, findings, Summary.warnings(run), facts(member)));
    }
    String headline = Summary.headline(members.getFirst().run());
    List<String> leaders = members.size() > 1 ? leaders() : List.of(headline);
    List<Table> ranking = List.of(Ranking.table(this));
    var block = new Section.Block("", leaders, warnings(), ranking, plots(!inAStudy));
    return new Section(title, inAStudy, List.of(block), stories);
  }

  /** Says why figures that were asked for are missing, and whether the kernels differ. */
  private List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    Map<Map<String, String>, String> namesByKernel = new LinkedHashMap<>();
    for (ReportedRun member : members) {
      for (String why : member.run().missingFigures()) {
        warnings.add(Text.oneLine(member.name() + ": " + why));
      }
      Map<String, String> kernel = Packs.kernelFiles(member.run().pack().files());
      namesByKernel.merge(kernel, member.name(), (others, name) -> others + ", " + name);
    }
    if (namesByKernel.size() > 1) {
      String differ = "these runs compute the same hash, but their kernels' sources differ: ";
      warnings.add(differ + String.join(" against ", namesByKernel.values()) + ".");
    }
    return warnings;
  }

  /** Returns the ranking alone. In a study, the study's own table has the warnings. */
  Section tableOnly(boolean inAStudy) {
    List<String> warnings = inAStudy ? List.of() : warnings();
    var block = new Section.Block("", List.of(), warnings, List.of(Ranking.table(this)), List.of());
    return new Section(title, List.of(block));
  }

  private List<Plot> plots(boolean withAnswers) {
    List<Plot.Series> series = new ArrayList<>();
    for (ReportedRun member : members) {
      List<Curve> curves = new ArrayList<>(member.description().all(Curve.class));
      if (withAnswers) {
        member.description().all(Answer.class).forEach(answer -> curves.addAll(answer.curves()));
      }
      if (!member.run().gaveWrongResults()) {
        series.add(new Plot.Series(nameOf(member), curves));
      }
    }
    return Plot.of(series);
  }

  private static List<Section.Fact> facts(ReportedRun reported) {
    Run run = reported.run();
    return Stream.of(
            new Section.Fact("pack", run.pack().summary()),
            new Section.Fact("tuning", reported.metric(Tag.TUNING).text()),
            new Section.Fact("lane", Text.word(run.device().lane())),
            new Section.Fact("driver / toolkit", run.driverAndToolkit()),
            new Section.Fact("host", Objects.toString(run.provenance().host().cpu(), "")),
            new Section.Fact("started", run.started()),
            new Section.Fact("gpubench", run.provenance().gpubench().version()),
            new Section.Fact("read from", reported.origin()))
        .filter(fact -> !fact.value().isEmpty())
        .toList();
  }
}
