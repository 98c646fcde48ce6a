package gpubench.device;

import com.fasterxml.jackson.databind.EnumNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.annotation.EnumNaming;

/** What a device can run. A pack's shapes each require one of these. */
@EnumNaming(KebabCaseStrategy.class)
public enum Feature {
  CUDA,
  OPENCL,
  OPENCL_CPU,
  OPENCL_NVIDIA,
  OPENCL_AMD,
  OPENCL_SUB_GROUP_SHUFFLE;

  public Lane.Name lane() {
    return this == CUDA ? Lane.Name.CUDA : Lane.Name.OPENCL;
  }
}
