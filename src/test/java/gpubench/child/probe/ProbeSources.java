package gpubench.child.probe;

import gpubench.device.Feature;
import gpubench.device.Source;
import java.util.List;

/** Gives tests in other packages the probe's source. */
public final class ProbeSources {
  private ProbeSources() {}

  public static Source of(Feature feature, int readBytes) {
    return ProbeProgram.source(List.of(feature), feature == Feature.OPENCL_CPU ? 1 : 64, readBytes);
  }
}
