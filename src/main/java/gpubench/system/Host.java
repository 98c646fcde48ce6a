package gpubench.system;

import static java.lang.System.getProperty;

import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The machine and the JVM, as result.json records them. A fact that Linux does not tell is null.
 */
public record Host(
    @Nullable String cpu, int cores, @Nullable Long memoryMib, String os, String jvm) {
  public static Host here() {
    String cpuInfo = Folders.systemValue(Path.of("/proc/cpuinfo"));
    Matcher cpu = Pattern.compile("(?m)^model name\\s*:\\s*(.+)").matcher(cpuInfo);
    return new Host(
        cpu.find() ? cpu.group(1) : null,
        Runtime.getRuntime().availableProcessors(),
        mib("/proc/meminfo", "MemTotal:").orElse(null),
        getProperty("os.name") + " " + getProperty("os.version") + " " + getProperty("os.arch"),
        String.format(
            "%s %s (%s)",
            getProperty("java.vm.name"), Runtime.version(), getProperty("java.vendor")));
  }

  /** Returns the peak resident set size of this process. */
  public static Optional<Long> peakResidentMib() {
    return mib("/proc/self/status", "VmHWM:");
  }

  private static Optional<Long> mib(String file, String label) {
    OptionalLong kib = Folders.systemNumber(Path.of(file), label);
    return kib.isPresent() ? Optional.of(kib.getAsLong() >> 10) : Optional.empty();
  }
}
