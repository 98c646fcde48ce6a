package gpubench.child.opencl;

import gpubench.device.LibcApi;
import gpubench.device.MissingLibrary;
import java.util.Optional;

/** Loads the OpenCL lane's libraries. Throws {@code UnavailableException} if it cannot. */
public interface OpenClBinding {
  String name();

  /** Takes a path, or a file name for the system's loader to find. */
  OpenClApi loader(String library);

  /** Loads the library, and returns the system loader's reason if that fails. */
  Optional<MissingLibrary> whyNotLoaded(String library);

  LibcApi libc();
}
