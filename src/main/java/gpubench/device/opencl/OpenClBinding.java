package gpubench.device.opencl;

/**
 * Loads the libraries of the OpenCL lane. One that does not load fails with {@code UNAVAILABLE}.
 */
public interface OpenClBinding {
  String name();

  OpenClApi loader();

  MemoryApi memory();
}
