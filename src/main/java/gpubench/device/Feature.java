package gpubench.device;

import com.fasterxml.jackson.annotation.JsonValue;
import gpubench.text.Text;

/** What a device can run. A pack's shapes each require one of these. */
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

  @JsonValue
  String word() {
    return Text.word(this);
  }
}
