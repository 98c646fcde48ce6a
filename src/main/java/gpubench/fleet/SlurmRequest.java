package gpubench.fleet;

import gpubench.fleet.FleetPlan.Machine;
import gpubench.system.error.UnavailableException;
import gpubench.text.Setting;
import gpubench.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's Slurm options. {@link #resolve} compares them with what sinfo says the nodes have, and
 * turns them into jobs.
 *
 * @param nodes a count, or names such as gpu[01-04]
 * @param gpus the GPUs on each node, or null for one if the nodes have any
 */
public record SlurmRequest(
    @Nullable String partition,
    String nodes,
    @Nullable String gpuType,
    @Nullable Integer gpus,
    List<String> extraOptions) {
  private static final int WANTED_CPUS = 4;
  private static final int WANTED_MIB_PER_CARD = 8192;
  private static final Pattern CLUSTER_OPTION =
      Pattern.compile("(?s)(?:-M|--clusters?(?:=|\\s|$))\\s*(.*)");

  // Slurm reports 1 MiB for a node whose memory it does not manage.
  private static final int LEAST_MANAGED_MIB = 1024;

  /** One job for each target, with these options for sbatch. */
  public record Jobs(List<Machine> targets, List<String> options, int gpus) {}

  record Node(String name, String partition, String state, int cpus, long memoryMib, String gres) {
    static Node parse(String line) {
      String[] fields = line.split("\\|", -1);
      int cpus = Integer.parseInt(fields[3]);
      return new Node(fields[0], fields[1], fields[2], cpus, Long.parseLong(fields[4]), fields[5]);
    }

    /** Takes a list with commas, or null for the default partition, which sinfo marks with *. */
    boolean isIn(@Nullable String partitions) {
      return partitions == null
          ? partition.endsWith("*")
          : List.of(partitions.split(",", -1)).contains(partition.replace("*", ""));
    }

    int gpus(@Nullable String type) {
      return Pattern.compile("(?:^|,)gpu:(?:([^:,(]+):)?(\\d{1,4})(?=$|[,(])")
          .matcher(gres)
          .results()
          .filter(found -> type == null || type.equalsIgnoreCase(found.group(1)))
          .mapToInt(found -> Integer.parseInt(found.group(2)))
          .sum();
    }
  }

  /**
   * Returns sbatch's options, with the cluster as a final --clusters=NAME. The last option that
   * names a cluster counts, or else a variable.
   */
  public static List<String> withClusterSpelledOut(
      List<String> options, Map<String, String> environment) {
    String cluster = null;
    for (String variable : List.of("SLURM_CLUSTERS", "SBATCH_CLUSTERS")) {
      if (!environment.getOrDefault(variable, "").isBlank()) {
        cluster = environment.get(variable);
      }
    }
    List<String> result = new ArrayList<>();
    for (String option : options) {
      Matcher named = CLUSTER_OPTION.matcher(option);
      if (named.matches()) {
        cluster = named.group(1);
      } else {
        result.add(option);
      }
    }
    if (cluster != null) {
      if (cluster.equals("all") || !cluster.matches("[\\w.-]+")) {
        throw Text.invalid(
            "Slurm's cluster", cluster, "one cluster's name, as in --sbatch=--clusters=NAME");
      }
      result.add("--clusters=" + cluster);
    }
    return result;
  }

  /** Returns a Slurm command for the cluster that sbatch's options name, if they name one. */
  static LocalProgram command(List<String> sbatchOptions, String... command) {
    Stream<String> cluster = sbatchOptions.stream().filter(word -> word.startsWith("--clusters="));
    return new LocalProgram(Stream.concat(Stream.of(command), cluster).toList());
  }

  public Jobs resolve(String labelPrefix, long deadlineSeconds) {
    String format = "--format=%N|%P|%t|%c|%m|%G";
    String listing =
        command(extraOptions, "sinfo", "--noheader", "--all", "--Node", format)
            .runOrFail("Slurm does not answer", "Start the fleet where sbatch works.");
    List<String> named = List.of();
    if (!nodes.matches("\\d+")) {
      String fix = "Give a count, or names such as gpu[01-04].";
      LocalProgram scontrol = LocalProgram.of("scontrol", "show", "hostnames", nodes);
      named = scontrol.runOrFail("--nodes is no list of nodes", fix).lines().distinct().toList();
    }
    return resolve(listing, named, labelPrefix, deadlineSeconds);
  }

  Jobs resolve(String listing, List<String> named, String labelPrefix, long deadlineSeconds) {
    List<Node> offered =
        listing
            .lines()
            .filter(line -> line.matches("([^|]*\\|){3}\\d{1,9}\\|\\d{1,18}\\|[^|]*"))
            .map(Node::parse)
            .filter(node -> node.isIn(partition))
            .filter(node -> named.isEmpty() || named.contains(node.name()))
            .toList();
    boolean anyGpu = gpuType != null || offered.stream().anyMatch(node -> node.gpus(null) > 0);
    int cards = Objects.requireNonNullElse(gpus, anyGpu ? 1 : 0);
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
      String where = partition == null ? "the default partition" : "partition " + partition;
      String which =
          (named.isEmpty() ? "" : " among those named")
              + (cards == 0 ? "" : " with " + gres(cards));
      throw new UnavailableException(
          "%s has %s working nodes%s, and the fleet needs %s. See 'sinfo -N -o \"%%N %%P %%t"
              + " %%G\"', and change --partition, --nodes, --gpus or --gpu-type.",
          Text.oneLine(where), working.size(), Text.oneLine(which), count);
    }
    // Separate jobs might all land on one node, so several are tied to theirs.
    List<Machine> targets = List.of(new Machine(labelPrefix + "slurm", null, null));
    if (!named.isEmpty() || count > 1) {
      List<String> chosen = named.isEmpty() ? working.subList(0, count) : named;
      targets = chosen.stream().map(node -> new Machine(labelPrefix + node, null, node)).toList();
    }
    return new Jobs(targets, options(suitable, cards, deadlineSeconds), cards);
  }

  private List<String> options(List<Node> suitable, int cards, long deadlineSeconds) {
    int cpus = Math.max(WANTED_CPUS, 2 * cards);
    long memory = (long) WANTED_MIB_PER_CARD * Math.max(1, cards);
    for (Node node : suitable) {
      cpus = Math.min(cpus, node.cpus());
      memory = Math.min(memory, node.memoryMib() / 2);
    }
    List<String> options = new ArrayList<>(List.of("--nodes=1", "--ntasks=1"));
    options.add("--time=" + (Math.ceilDiv(deadlineSeconds, 60) + 1));
    options.add("--cpus-per-task=" + cpus);
    if (memory >= LEAST_MANAGED_MIB
        && extraOptions.stream().noneMatch(option -> option.startsWith("--mem"))) {
      options.add("--mem=" + memory + "M");
    }
    if (partition != null) {
      options.add("--partition=" + partition);
    }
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
