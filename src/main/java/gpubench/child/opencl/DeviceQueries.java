package gpubench.child.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import gpubench.device.DeviceInfo;
import gpubench.device.DeviceInfo.Kind;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.Feature;
import gpubench.device.Handle;
import gpubench.device.Lane;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads one device's facts, with each vendor's quirks. The numbers are from cl.h and cl_ext.h. */
record DeviceQueries(OpenClApi api, Handle device) {
  private static final int TYPE = 0x1000;
  private static final int MAX_COMPUTE_UNITS = 0x1002;
  private static final int MAX_MEM_ALLOC_SIZE = 0x1010;
  private static final int LOCAL_MEM_SIZE = 0x1023;
  private static final int GLOBAL_MEM_CACHE_SIZE = 0x101E;
  private static final int GLOBAL_MEM_SIZE = 0x101F;
  private static final int NAME = 0x102B;
  private static final int DRIVER_VERSION = 0x102D;
  private static final int VERSION = 0x102F;
  private static final int EXTENSIONS = 0x1030;
  private static final int HOST_UNIFIED_MEMORY = 0x1035;
  private static final int UUID_KHR = 0x106A;
  private static final int TOPOLOGY_AMD = 0x4037;
  private static final int BOARD_NAME_AMD = 0x4038;
  private static final int GLOBAL_FREE_MEMORY_AMD = 0x4039;
  private static final int PCI_BUS_INFO_KHR = 0x410F;

  private static final long TYPE_CPU = 2;
  private static final long TYPE_GPU = 4;
  private static final String AMD = "cl_amd_device_attribute_query";
  private static final String NVIDIA = "cl_nv_device_attribute_query";
  private static final String SHUFFLE = "cl_khr_subgroup_shuffle";
  // The targets that LLVM lists as APUs. Older releases of ROCm report no unified memory for them.
  private static final Pattern AMD_APU =
      Pattern.compile("gfx(90[29c]|1013|103[356]|1103|115\\d)\\b.*");

  /**
   * Describes device {@code index} of the lane. AMD's driver gives no PCI domain, so several cards
   * may seem to be at one location. The whole list is needed to tell those apart.
   */
  static DeviceInfo describe(List<DeviceQueries> all, int index, String binding, KfdTopology amd) {
    DeviceQueries device = all.get(index);
    Optional<Integer> location = device.amdLocation();
    if (location.isEmpty()) {
      return device.describe(binding, index, device.cacheKib(), device.pciAddress());
    }
    IntPredicate isThere = other -> all.get(other).amdLocation().equals(location);
    List<Integer> alike = IntStream.range(0, all.size()).filter(isThere).boxed().toList();
    Optional<String> address = amd.pciAddress(location.get(), alike.indexOf(index), alike.size());
    DeviceInfo card =
        device.describe(binding, index, amd.lastCacheKib(location.get()), address.orElse(null));
    String note =
        "its sensors are not read, since the driver does not say which whole card on the PCI bus"
            + " it is";
    return address.isPresent() ? card : card.withNote(note);
  }

  private DeviceInfo describe(
      String binding, int index, long cacheKib, @Nullable String pciAddress) {
    String boardName = has(AMD) ? text(BOARD_NAME_AMD) : "";
    return new DeviceInfo(
        Lane.Name.OPENCL,
        binding,
        index,
        boardName.isEmpty() ? text(NAME) : boardName + " (" + text(NAME) + ")",
        kind(),
        text(DRIVER_VERSION),
        "opencl",
        text(VERSION),
        bytes(MAX_COMPUTE_UNITS).getInt(),
        bytes(GLOBAL_MEM_SIZE).getLong() >> 20,
        cacheKib,
        has("cl_khr_device_uuid")
            ? HexFormat.of().formatHex(api.clGetDeviceInfo(device, UUID_KHR))
            : null,
        pciAddress,
        DeviceInfo.namesMigSlice(text(NAME)),
        isIntegrated(),
        features(),
        null,
        List.of());
  }

  /** A simulator such as Oclgrind claims to be a CPU and a GPU at once. */
  Kind kind() {
    long type = bytes(TYPE).getLong() & (TYPE_CPU | TYPE_GPU);
    return type == TYPE_GPU ? Kind.GPU : type == TYPE_CPU ? Kind.CPU : Kind.OTHER;
  }

  /** Returns how much of the device's memory is free, which only AMD's driver tells. */
  OptionalLong freeBytes() {
    // The answer starts with the total in KiB.
    ByteBuffer answer = has(AMD) ? ifAnswered(GLOBAL_FREE_MEMORY_AMD, Long.BYTES) : null;
    return answer == null ? OptionalLong.empty() : OptionalLong.of(answer.getLong() << 10);
  }

  long localMemory() {
    return bytes(LOCAL_MEM_SIZE).getLong();
  }

  long largestBuffer() {
    return bytes(MAX_MEM_ALLOC_SIZE).getLong();
  }

  /**
   * Returns the OpenCL C version to build with. Some compilers declare the sub-group shuffles only
   * from 2.0 on. NVIDIA's has mistaken the address space of array arguments unless it is told 1.2.
   */
  String language() {
    if (has(SHUFFLE) && !has(NVIDIA) && text(VERSION).matches("OpenCL [23]\\..*")) {
      return text(VERSION).startsWith("OpenCL 2.") ? "CL2.0" : "CL3.0";
    }
    return "CL1.2";
  }

  static String string(byte[] nulTerminated) {
    return new String(nulTerminated, UTF_8).replace("\0", "").strip();
  }

  static ByteBuffer numbers(byte[] answer) {
    return ByteBuffer.wrap(answer).order(ByteOrder.nativeOrder());
  }

  private boolean isIntegrated() {
    if (kind() != Kind.GPU) {
      return false;
    }
    // OpenCL 2.0 deprecated this query, so a driver may refuse it.
    ByteBuffer unified = ifAnswered(HOST_UNIFIED_MEMORY, Integer.BYTES);
    return (unified != null && unified.getInt() != 0) || AMD_APU.matcher(text(NAME)).matches();
  }

  private List<Feature> features() {
    List<Feature> features = new ArrayList<>(List.of(Feature.OPENCL));
    if (kind() == Kind.CPU) {
      features.add(Feature.OPENCL_CPU);
    }
    if (has(NVIDIA)) {
      features.add(Feature.OPENCL_NVIDIA);
    }
    // The permute instruction came with gfx8. Older cards go by names, such as Hawaii.
    if (has(AMD) && text(NAME).matches("gfx([89]|1\\d).*")) {
      features.add(Feature.OPENCL_AMD);
    }
    if (has(SHUFFLE) || has("cl_intel_subgroups")) {
      features.add(Feature.OPENCL_SUB_GROUP_SHUFFLE);
    }
    return features;
  }

  /** Returns the last-level cache's size, or 0 for a GPU, of which OpenCL tells only the first. */
  private long cacheKib() {
    return kind() == Kind.GPU ? 0 : bytes(GLOBAL_MEM_CACHE_SIZE).getLong() >> 10;
  }

  private @Nullable String pciAddress() {
    if (!has("cl_khr_pci_bus_info")) {
      return null;
    }
    IntBuffer parts = bytes(PCI_BUS_INFO_KHR).asIntBuffer();
    return "%04x:%02x:%02x.%x".formatted(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }

  /** AMD's answer starts with 1 for PCIe, ends with bus, device and function, and has no domain. */
  private Optional<Integer> amdLocation() {
    ByteBuffer topology = has(AMD) ? bytes(TOPOLOGY_AMD) : ByteBuffer.allocate(0);
    return topology.capacity() == 24 && topology.getInt(0) == 1
        ? Optional.of(
            Byte.toUnsignedInt(topology.get(21)) << 8 | topology.get(22) << 3 | topology.get(23))
        : Optional.empty();
  }

  private boolean has(String extension) {
    return (" " + text(EXTENSIONS) + " ").contains(" " + extension + " ");
  }

  private String text(int query) {
    return string(api.clGetDeviceInfo(device, query));
  }

  private @Nullable ByteBuffer ifAnswered(int query, int leastBytes) {
    try {
      ByteBuffer answer = bytes(query);
      return answer.capacity() >= leastBytes ? answer : null;
    } catch (DriverException | NoMemory refused) {
      return null;
    }
  }

  private ByteBuffer bytes(int query) {
    return numbers(api.clGetDeviceInfo(device, query));
  }
}
