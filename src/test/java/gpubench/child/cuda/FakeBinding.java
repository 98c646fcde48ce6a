package gpubench.child.cuda;

import gpubench.device.CudaVersion;
import gpubench.device.MissingLibrary;
import gpubench.system.Folders;
import gpubench.testing.TestDevices;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * NVIDIA's libraries as a test describes them. A file holds the version of the NVRTC it stands for.
 */
class FakeBinding implements CudaBinding {
  private static final Map<String, List<Integer>> ARCHITECTURES =
      Map.of(
          "11.8",
          List.of(70, 75, 80, 86, 89, 90),
          "12.4",
          List.of(70, 75, 80, 86, 89, 90),
          "12.8",
          List.of(70, 75, 90, 100, 101, 120),
          "13.0",
          List.of(75, 90, 100, 103, 120, 121));

  final Map<String, Object> driver =
      new HashMap<>(
          Map.of(
              "path",
              "/compat/libcuda.so.1",
              "cuDriverGetVersion",
              CudaVersion.of(13, 0),
              "cuDeviceGetCount",
              1,
              "cuDeviceGet",
              0,
              "cuDeviceGetName",
              "NVIDIA H100",
              "cuDeviceGetPCIBusId",
              "0000:01:00.0",
              "cuDeviceGetAttribute",
              9,
              "cuDeviceTotalMem",
              1L << 30,
              "cuDeviceGetUuid",
              new byte[16]));
  final Map<String, Object> nvml =
      new HashMap<>(Map.of("nvmlSystemGetDriverVersion", "580.1", "nvmlDeviceGetMigMode", false));

  @Override
  public String name() {
    return "fake";
  }

  @Override
  public CudaApi driver() {
    return TestDevices.answering(CudaApi.class, driver);
  }

  @Override
  public NvmlApi nvml() {
    return TestDevices.answering(NvmlApi.class, nvml);
  }

  @Override
  public NvrtcApi nvrtc(String library) {
    String version = Folders.systemValue(Path.of(library));
    if (!ARCHITECTURES.containsKey(version)) {
      throw new MissingLibrary(library + ": does not load");
    }
    return TestDevices.answering(
        NvrtcApi.class,
        Map.of(
            "path",
            library,
            "binding",
            "fake",
            "nvrtcVersion",
            CudaVersion.of(
                Integer.parseInt(version.substring(0, 2)), Integer.parseInt(version.substring(3))),
            "nvrtcGetSupportedArchs",
            ARCHITECTURES.get(version)));
  }
}
