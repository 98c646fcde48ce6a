package gpubench.fleet;

import gpubench.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the other cluster that a job is sent to, since every later command must name it too. */
public final class SlurmCluster {
  private static final Pattern OPTION =
      Pattern.compile("(?s)(?:-M|--clusters?(?:=|\\s|$))\\s*(.*)");

  private SlurmCluster() {}

  /**
   * Returns sbatch's options with any cluster as one last option, also where a variable named it.
   */
  public static List<String> spelledOut(List<String> options, Map<String, String> environment) {
    Optional<String> named =
        options.reversed().stream()
            .map(OPTION::matcher)
            .filter(Matcher::matches)
            .map(option -> option.group(1))
            .findFirst()
            .or(
                () ->
                    Stream.of("SBATCH_CLUSTERS", "SLURM_CLUSTERS")
                        .map(variable -> environment.getOrDefault(variable, ""))
                        .filter(name -> !name.isBlank())
                        .findFirst());
    if (named.filter(name -> name.equals("all") || !name.matches("[\\w.-]+")).isPresent()) {
      throw Text.invalid(
          "Slurm's cluster", named.get(), "one cluster's name, as in --sbatch=--clusters=NAME");
    }
    return Stream.concat(
            options.stream().filter(OPTION.asMatchPredicate().negate()),
            named.map("--clusters="::concat).stream())
        .toList();
  }

  /** Adds the cluster among sbatch's options, if any, to another of Slurm's commands. */
  static LocalProgram tool(List<String> sbatchOptions, String... command) {
    return new LocalProgram(
        Stream.concat(
                Stream.of(command),
                sbatchOptions.stream().filter(option -> option.startsWith("--clusters=")))
            .toList());
  }
}
