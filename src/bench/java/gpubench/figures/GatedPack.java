package gpubench.figures;

import gpubench.child.Bench;
import gpubench.child.DeviceContext;
import gpubench.child.Target;
import gpubench.child.kernel.LoadedPack;
import gpubench.child.kernel.PackProgram;
import gpubench.child.task.DeviceTasks.ChooseDevices;
import gpubench.child.task.DeviceTasks.Open;
import gpubench.child.task.GateTasks.BuildAndGate;
import gpubench.child.task.PackHandle;
import gpubench.child.task.Probes;
import gpubench.child.task.SampleSize;
import gpubench.child.task.Task;
import gpubench.child.task.TimingTasks.Measurement;
import gpubench.child.task.Tune;
import gpubench.child.task.Tune.TuningLimit;
import gpubench.child.timing.KernelTimer;
import gpubench.device.BindingName;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.LaunchLength;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.pack.recipe.Invocation;
import gpubench.pack.recipe.Role;
import gpubench.results.Rate;
import gpubench.run.process.ChildStarter;
import gpubench.system.Progress;
import java.util.Collections;
import java.util.List;

/** A pack that has passed the gate in a child process of its own, ready to be timed in turns. */
record GatedPack(Bench bench, DeviceInfo device, Pack pack, PackHandle handle) implements Rival {
  static final int BATCHES = 5;
  private static final TuningLimit TUNING_TIME = new TuningLimit(11, true);

  static GatedPack start(BindingName binding, DeviceChoice choice, Pack pack, Variant variant) {
    Progress progress = Progress.of(System.err::println, _ -> {}, _ -> {});
    Bench bench = ChildStarter.JVMS.start(new Target(binding), ChildStarter.Caches.ON, progress);
    DeviceInfo device = bench.call(new ChooseDevices(choice)).getFirst();
    bench.call(new Open(device));
    PackHandle handle = bench.load(pack);
    bench.call(new BuildAndGate(handle, variant)).requirePassed(pack);
    return new GatedPack(bench, device, pack, handle);
  }

  Variant tune(Role role, int mib) {
    return bench.call(new Tune(handle, role, mib, TUNING_TIME)).soFar().winner();
  }

  Rate time(int batches) {
    return bench.call(new TimeTurn(handle, pack.sizeMib(), batches, false));
  }

  void searchForTheProbe(int mib) {
    bench.call(new Probes.SearchProbe(handle, mib, Probes.MOST_TRIALS));
  }

  Rate timeWithTheProbe(int mib) {
    return bench.call(new TimeTurn(handle, mib, BATCHES, true));
  }

  @Override
  public double mhashPerS() {
    return time(BATCHES).mhashPerS();
  }

  @Override
  public void close() {
    bench.close();
  }

  /** Times a short turn, in which the probe may follow each batch. */
  record TimeTurn(PackHandle pack, int datasetMib, int batches, boolean probed)
      implements Task<Rate> {

    @Override
    public Rate run(DeviceContext context) {
      long launchNanos = LaunchLength.targetNanos();
      try (Measurement turn =
          new Measurement(context, pack, datasetMib, SampleSize.LEAST, launchNanos)) {
        if (probed) {
          turn.addProbe(new Measurement.Probing(1, launchNanos / 2, Probes.MOST_TRIALS));
        }
        turn.time(
            timed -> KernelTimer.forBatches("turn", List.of(timed), batches, context.progress));
        return turn.checkedRate();
      }
    }
  }

  /** Gives the host's microseconds for each of many launches that do nothing, each waited for. */
  record EmptyLaunches(PackHandle pack, int launches) implements Task<Double> {

    @Override
    public Double run(DeviceContext context) {
      LoadedPack loaded = context.loaded(pack);
      List<Invocation> entries =
          Collections.nCopies(launches, loaded.recipe.fillKernels().getFirst());
      PackProgram fill = loaded.fill();
      long start = System.nanoTime();
      fill.launchEmpty(entries);
      return (System.nanoTime() - start) / 1e3 / launches;
    }
  }

  record CompilerFlags(PackHandle pack) implements Task<List<String>> {

    @Override
    public List<String> run(DeviceContext context) {
      return context.loaded(pack).kernel(Role.HONEST).program.binary().flags();
    }
  }
}
