package gpubench.device.cuda;

/** Turns CUDA source into machine code. It needs no card. */
public interface CubinCompiler {
  String version();

  /** Fails with {@code COMPILE_ERROR} and the log. {@code architecture} reads "sm_90". */
  byte[] compile(String title, String source, String architecture);
}
