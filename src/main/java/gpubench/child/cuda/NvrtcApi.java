package gpubench.child.cuda;

import gpubench.device.CudaVersion;
import gpubench.device.Handle;
import java.util.List;

/** NVRTC, one method for each C call or pair of size and content calls. */
public interface NvrtcApi {
  String path();

  /** Returns the name of the binding that makes the calls. */
  String binding();

  CudaVersion nvrtcVersion();

  List<Integer> nvrtcGetSupportedArchs();

  Handle nvrtcCreateProgram(String source, String name);

  /** Returns the status, because a failure has a log to read. */
  int nvrtcCompileProgram(Handle program, List<String> options);

  String nvrtcGetProgramLog(Handle program);

  byte[] nvrtcGetCUBIN(Handle program);

  String nvrtcGetPTX(Handle program);

  void nvrtcDestroyProgram(Handle program);
}
