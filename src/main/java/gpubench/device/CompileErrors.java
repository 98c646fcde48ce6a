package gpubench.device;

import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;

/** Builds the errors for a kernel that a compiler or a device refuses, the same for both lanes. */
public final class CompileErrors {
  private CompileErrors() {}

  public static BenchException of(String compiler, String title, String log) {
    return new CompileException(
        title + " does not compile. Correct it by this log from " + compiler + ":\n" + log.strip());
  }

  public static BenchException missingKernel(Source source, String kernel) {
    return new CompileException(
        "%s has no entry point named %s. Add it; docs/packs.md lists the entry points.",
        source.title(), kernel);
  }

  public static BenchException refusedLaunch(int groupSize, DriverException cause) {
    return new CompileException(
        "the device refuses to launch this kernel in groups of %s: %s. Choose a smaller"
            + " group_size.",
        groupSize, cause.failedCall());
  }

  public static BenchException refusedArgument(String kernel, int index, DriverException cause) {
    return new CompileException(
        "the device refuses argument %s of %s: %s. Give it the type and size that the kernel"
            + " declares.",
        index + 1, kernel, cause.failedCall());
  }

  public static BenchException tooMuchMemory(String kind, long bytes, String limit) {
    return new CompileException(
        "the device refuses %s bytes of %s memory for a group: %s. Ask for less, or choose a"
            + " smaller group_size.",
        bytes, kind, limit);
  }
}
