package gpubench.device.opencl;

import gpubench.device.LibcApi;

/** Loads the OpenCL lane's libraries, or fails with {@code UNAVAILABLE}. */
public interface OpenClBinding {
  String name();

  /** Takes a path, or a file name for the system's loader to find. */
  OpenClApi loader(String library);

  /** Whether the library is there and loads. */
  boolean loads(String library);

  LibcApi libc();
}
