package gpubench.run;

import gpubench.device.DeviceInfo;
import gpubench.system.Progress;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One display for several devices: their lines are marked, and their activities add up. */
final class SharedProgress {
  private final Progress user;
  private final Map<String, Progress.Activity> activityByDevice = new TreeMap<>();

  SharedProgress(Progress user) {
    this.user = user;
  }

  Progress of(DeviceInfo device) {
    String mark = "[" + device.number() + "] ";
    return new Progress() {
      @Override
      public void note(String line) {
        // A line ends every step, so whatever the device was doing is over.
        forget(mark);
        user.note(mark + line);
      }

      @Override
      public void detail(String line) {
        user.detail(mark + line);
      }

      @Override
      public void working(Activity activity) {
        user.working(combinedWith(mark, activity));
      }
    };
  }

  private synchronized void forget(String device) {
    activityByDevice.remove(device);
  }

  private synchronized Progress.Activity combinedWith(String device, Progress.Activity activity) {
    activityByDevice.put(device, activity);
    Collection<Progress.Activity> all = activityByDevice.values();
    return new Progress.Activity(
        all.stream().map(Progress.Activity::step).distinct().collect(Collectors.joining(", "))
            + " on "
            + all.size()
            + (all.size() == 1 ? " device" : " devices"),
        all.stream()
            .flatMap(each -> Stream.ofNullable(each.mhashPerS()))
            .reduce(Double::sum)
            .orElse(null),
        all.stream()
            .flatMap(each -> Stream.ofNullable(each.secondsLeft()))
            .reduce(Math::max)
            .orElse(null));
  }
}
