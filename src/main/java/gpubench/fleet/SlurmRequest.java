package gpubench.fleet;

import gpubench.system.error.UnavailableException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the user asks of a cluster, completed from what its nodes have. {@code nodes} is a count or
 * a list of names, and null {@code gpus} is 1 where there are any.
 */
public record SlurmRequest(
    @Nullable String partition,
    String nodes,
    @Nullable String gpuType,
    @Nullable Integer gpus,
    List<String> extraOptions) {
  private static final int WANTED_CPUS = 4;
  private static final int WANTED_MIB_PER_CARD = 8192;

  // Slurm reports 1 MiB for a node whose memory it does not manage.
  private static final int LEAST_MANAGED_MIB = 1024;

  /** One job for each target, with these options for sbatch. */
  public record Jobs(List<FleetPlan.Machine> targets, List<String> options, int gpus) {}

  record Node(String name, String partition, String state, int cpus, long memoryMib, String gres) {
    int gpus(@Nullable String type) {
      return Pattern.compile("(?:^|,)gpu:(?:([^:,(]+):)?(\\d{1,4})(?=$|[,(])")
          .matcher(gres)
          .results()
          .filter(found -> type == null || type.equalsIgnoreCase(found.group(1)))
          .mapToInt(found -> Integer.parseInt(found.group(2)))
          .sum();
    }
  }

  public Jobs resolve(String labelPrefix, long deadlineSeconds) {
    String listing =
        SlurmCluster.tool(
                extraOptions,
                "sinfo",
                "--noheader",
                "--all",
                "--Node",
                "--format=%N|%P|%t|%c|%m|%G")
            .output("Slurm does not answer", "Start the fleet where sbatch works.");
    List<String> named =
        nodes.matches("\\d+")
            ? List.of()
            : LocalProgram.of("scontrol", "show", "hostnames", nodes)
                .output("--nodes is no list of nodes", "Give a count, or names such as gpu[01-04].")
                .lines()
                .distinct()
                .toList();
    return resolve(listing, named, labelPrefix, deadlineSeconds);
  }

  Jobs resolve(String listing, List<String> named, String labelPrefix, long deadlineSeconds) {
    List<Node> offered =
        listing
            .lines()
            .filter(line -> line.matches("([^|]*\\|){3}\\d{1,9}\\|\\d{1,18}\\|[^|]*"))
            .map(line -> line.split("\\|", -1))
            .map(
                fields ->
                    new Node(
                        fields[0],
                        fields[1],
                        fields[2],
                        Integer.parseInt(fields[3]),
                        Long.parseLong(fields[4]),
                        fields[5]))
            .filter(
                node ->
                    partition == null
                        ? node.partition().endsWith("*")
                        : List.of(partition.split(",", -1))
                            .contains(node.partition().replace("*", "")))
            .filter(node -> named.isEmpty() || named.contains(node.name()))
            .toList();
    int cards =
        gpus != null
            ? gpus
            : gpuType != null || offered.stream().anyMatch(node -> node.gpus(null) > 0) ? 1 : 0;
    List<Node> suitable =
        offered.stream()
            .filter(node -> node.gpus(gpuType) >= cards)
            .sorted(Comparator.comparing(node -> !node.state().equals("idle")))
            .toList();
    List<String> working =
        suitable.stream()
            .filter(node -> !node.state().matches("(down|drain|drng|fail|maint|unk|inval).*|.*\\*"))
            .map(Node::name)
            .distinct()
            .toList();
    int count = named.isEmpty() ? new Setting("--nodes", nodes).integer(1, 100_000) : named.size();
    if (suitable.isEmpty() || (named.isEmpty() && count > 1 && working.size() < count)) {
      throw new UnavailableException(
          Text.oneLine(
              String.format(
                  "%s has %s working nodes%s%s, and the fleet needs %s. See 'sinfo -N -o \"%%N %%P"
                      + " %%t %%G\"', and change --partition, --nodes, --gpus or --gpu-type.",
                  partition == null ? "the default partition" : "partition " + partition,
                  working.size(),
                  named.isEmpty() ? "" : " among those named",
                  cards == 0 ? "" : " with " + gres(cards),
                  count)));
    }
    // Separate jobs might all land on one node, so several are tied to theirs.
    List<FleetPlan.Machine> targets =
        named.isEmpty() && count == 1
            ? List.of(new FleetPlan.Machine(labelPrefix + "slurm", null, null))
            : (named.isEmpty() ? working.subList(0, count) : named)
                .stream()
                    .map(node -> new FleetPlan.Machine(labelPrefix + node, null, node))
                    .toList();
    return new Jobs(targets, options(suitable, cards, deadlineSeconds), cards);
  }

  private List<String> options(List<Node> suitable, int cards, long deadlineSeconds) {
    List<String> options =
        new ArrayList<>(
            List.of(
                "--nodes=1",
                "--ntasks=1",
                "--time=" + (Math.ceilDiv(deadlineSeconds, 60) + 1),
                "--cpus-per-task="
                    + suitable.stream()
                        .mapToInt(Node::cpus)
                        .reduce(Math.max(WANTED_CPUS, 2 * cards), Math::min)));
    long memory =
        suitable.stream()
            .mapToLong(node -> node.memoryMib() / 2)
            .reduce((long) WANTED_MIB_PER_CARD * Math.max(1, cards), Math::min);
    if (memory >= LEAST_MANAGED_MIB
        && extraOptions.stream().noneMatch(option -> option.startsWith("--mem"))) {
      options.add("--mem=" + memory + "M");
    }
    Optional.ofNullable(partition).ifPresent(name -> options.add("--partition=" + name));
    if (cards > 0) {
      options.add("--gres=" + gres(cards));
    }
    options.addAll(extraOptions);
    return options;
  }

  private String gres(int cards) {
    return "gpu:" + (gpuType == null ? "" : gpuType + ":") + cards;
  }
}
