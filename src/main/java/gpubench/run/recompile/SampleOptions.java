package gpubench.run.recompile;

import gpubench.run.option.Converter;
import gpubench.run.option.FromVariable;
import gpubench.text.Setting;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How often each compile is timed, by a run and by {@code recompile}. */
public final class SampleOptions {
  @FromVariable("ITER")
  @Option(
      names = "--iter",
      converter = Count.class,
      paramLabel = "N",
      description = "Samples for each compile timing (ITER; 3).")
  private @Nullable Integer samples;

  public int samples(boolean quick) {
    return samples != null ? samples : quick ? 1 : 3;
  }

  static final class Count implements Converter<Integer> {
    @Override
    public Integer read(Setting setting) {
      return setting.integer(1, 1000);
    }
  }
}
