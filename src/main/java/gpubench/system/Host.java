package gpubench.system;

import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The facts of this machine and process. One that Linux does not tell is null. */
public record Host(
    @Nullable String cpu, int cores, @Nullable Long memoryMib, String os, String jvm) {
  public static Host here() {
    return new Host(
        field("/proc/cpuinfo", "model name").orElse(null),
        Runtime.getRuntime().availableProcessors(),
        mib("/proc/meminfo", "MemTotal").orElse(null),
        System.getProperty("os.name")
            + " "
            + System.getProperty("os.version")
            + " "
            + System.getProperty("os.arch"),
        System.getProperty("java.vm.name")
            + " "
            + Runtime.version()
            + " ("
            + System.getProperty("java.vendor")
            + ")");
  }

  /** The most that this process has had resident. */
  public static Optional<Long> peakResidentMib() {
    return mib("/proc/self/status", "VmHWM");
  }

  private static Optional<Long> mib(String file, String name) {
    return field(file, name).map(kib -> Long.parseLong(kib.replace(" kB", "")) >> 10);
  }

  private static Optional<String> field(String file, String name) {
    return Pattern.compile("(?m)^" + name + "\\s*:\\s*(.+)")
        .matcher(Folders.systemValue(Path.of(file)))
        .results()
        .findFirst()
        .map(match -> match.group(1));
  }
}
