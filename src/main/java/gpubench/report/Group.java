package gpubench.report;

import gpubench.result.Run;
import gpubench.text.HashUnit;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Runs of one hash at one size, fastest first. Only these may be ranked together. */
record Group(String title, List<ReportedRun> members) {
  static List<Group> of(List<ReportedRun> all) {
    List<List<ReportedRun>> groups = new ArrayList<>();
    // Those with an id go first, so that an earlier file, which has none, cannot join two hashes.
    for (ReportedRun reported :
        all.stream()
            .sorted(Comparator.comparing(each -> each.run().pack().hashId() == null))
            .toList()) {
      groups.stream()
          .filter(group -> group.getFirst().run().measuresTheSameAs(reported.run()))
          .findFirst()
          .ifPresentOrElse(
              group -> group.add(reported), () -> groups.add(new ArrayList<>(List.of(reported))));
    }
    List<String> subjects =
        groups.stream().map(group -> Verdict.subject(group.getFirst().run())).toList();
    return groups.stream()
        .map(
            group -> {
              Run first = group.getFirst().run();
              String subject = Verdict.subject(first);
              return new Group(
                  Text.oneLine(
                      subject
                          + (Collections.frequency(subjects, subject) > 1
                              ? String.format(Locale.ROOT, " (pack %.8s)", first.pack().sha256())
                              : "")),
                  group.stream()
                      .sorted(Comparator.comparingDouble(ReportedRun::rate).reversed())
                      .toList());
            })
        .toList();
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
            + best.nameWithDoubts()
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
            + second.nameWithDoubts()
            + (Math.log(lead) <= Math.hypot(best.noise(), second.noise())
                ? ", which is within the noise."
                : "."));
  }
}
