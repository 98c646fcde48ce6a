package gpubench.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gpubench.child.Bench;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Programs;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Recipe.Guarantee;
import gpubench.pack.recipe.Role;
import gpubench.results.GateResult;
import gpubench.run.DeviceGroup;
import gpubench.run.ProgramGates;
import gpubench.system.Progress;
import gpubench.system.error.BadInputException;
import gpubench.system.error.BenchException;
import gpubench.text.Json;
import gpubench.text.Text;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "gate",
    description = "Checks one pack's vectors on the device, and measures nothing.")
final class GateCommand extends SharedOptionsCommand {

  @Option(
      names = "--programs",
      paramLabel = "N",
      description =
          "Gates N programs, the pack's own first. One that fails is stored under --out (1).")
  private int programs = 1;

  GateCommand() {
    super(TO_LOAD_A_PACK + " --dataset-mib --json --out");
  }

  @Override
  void readOptions() {
    super.readOptions();
    ignoreIf(options.tuning().honest().search(), "--tune");
    ignoreIf(programs == 1, "--out");
  }

  @Override
  void execute() {
    Pack pack = loadPack().showingEveryLog();
    DeviceChoice choice = options.devicesFor(pack);
    Programs series = new Programs(pack);
    if (programs > series.count()) {
      String wanted =
          series.count() == 1
              ? "1, since pack " + pack.name() + " has no program generator"
              : "at most " + series.count() + ", the programs that share this dataset";
      throw Text.invalid("--programs", String.valueOf(programs), wanted);
    }
    Variant variant = options.tuning().honest().variant();
    int mib = options.datasetMibFor(pack);
    ProgramGates.Series plan =
        new ProgramGates.Series(pack, series, programs, variant, mib, options.out());
    DeviceGroup<DeviceGate> deviceGates =
        DeviceGroup.of(
            choice,
            terminal,
            this::startBench,
            (device, progress, bench) -> new DeviceGate(plan, device, progress, bench));
    deviceGates.all().forEach(gate -> ignoreCudaArchOn(gate.device));
    deviceGates.sideBySide(DeviceGate::run);
    if (shared.json) {
      terminal.printDocuments(
          deviceGates.all().stream().map(DeviceGate::document).toList(), choice.asksForSeveral());
    } else {
      deviceGates.all().forEach(gate -> gate.print(choice.asksForSeveral()));
    }
    deviceGates.requireSuccess();
  }

  /** Runs the gate on one device, and keeps its outcome for printing. */
  private final class DeviceGate {
    private final Pack pack;
    private final DeviceInfo device;
    private final ProgramGates.Series plan;
    private final Progress progress;
    private final Supplier<Bench> starter;
    private @Nullable GateResult gate;
    private @Nullable String error;
    private List<ProgramGates.ProgramResult> later = List.of();

    DeviceGate(
        ProgramGates.Series plan, DeviceInfo device, Progress progress, Supplier<Bench> starter) {
      this.plan = plan;
      this.starter = starter;
      pack = plan.first();
      this.device = device;
      this.progress = progress;
    }

    void run() {
      try (Bench bench = starter.get()) {
        bench.call(new Open(device));
        device.announce(progress);
        ProgramGates gates = new ProgramGates(plan, bench, progress);
        GateResult own = withShortcutsNamed(gates.gateTheFirst());
        requireAskedSizeChecked(own);
        gate = own;
        GateResult all = gates.withOtherParameters(own);
        gate = all;
        if (all.tablesIntact()) {
          gateLaterPrograms(gates, all);
        }
        gates.requirePassed(own);
        all.requirePassed(pack);
        gates.requirePassed();
      } catch (BenchException e) {
        error = e.getMessage();
        throw e;
      }
    }

    /** A PASS at the pack's own size is no answer to a question about another size. */
    private void requireAskedSizeChecked(GateResult own) {
      String reason = own.notChecked().get(GateResult.nameOfSize(plan.datasetMib()));
      if (reason != null && own.ok()) {
        throw new BadInputException(
            "cannot gate pack %s at %s MiB, since %s. Add a reference or vectors at that size, or"
                + " leave out --dataset-mib.",
            pack.name(), plan.datasetMib(), reason);
      }
    }

    /** Lists a custom pack's inline and partial kernels as not checked. Only a run gates them. */
    private GateResult withShortcutsNamed(GateResult own) {
      GateResult named = own;
      if (!pack.guarantees(Guarantee.KNOWN_ARGUMENTS)) {
        List<Role> roles = pack.roles(device.lane());
        if (roles.contains(Role.INLINE)) {
          named = named.withNotChecked("inline kernel", "only a run gates it");
        }
        if (roles.contains(Role.PARTIAL)) {
          named = named.withNotChecked("partial kernel", "only a run with --stored gates it");
        }
      }
      return named;
    }

    private void gateLaterPrograms(ProgramGates gates, GateResult own) {
      try {
        gates.gateTheLater();
      } finally {
        gate = gates.addedTo(own);
        later = gates.results();
      }
    }

    void print(boolean headed) {
      if (gate == null) {
        return;
      }
      if (headed) {
        terminal.println("device: " + device.summary());
      }
      gate.lines().forEach(terminal::println);
    }

    ObjectNode document() {
      ObjectNode json =
          Json.object()
              .put("status", gate == null ? "failed" : gate.ok() ? "complete" : "gate-failed");
      if (error != null) {
        json.put("error", error);
      }
      json.set("device", Json.tree(device));
      json.putObject("pack").put("name", pack.name()).put("sha256", pack.sha256());
      if (plan.count() > 1) {
        json.set("programs", Json.tree(later));
      }
      return json.set(
          "gate",
          gate == null ? Json.object().put("skipped", "the gate could not run") : Json.tree(gate));
    }
  }
}
