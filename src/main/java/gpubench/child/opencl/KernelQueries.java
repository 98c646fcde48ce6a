package gpubench.child.opencl;

import gpubench.device.Declarations;
import gpubench.device.Declarations.Kind;
import gpubench.device.Declarations.Parameter;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.Handle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Asks a program what its kernels declare. The numbers are from cl.h. */
record KernelQueries(OpenClApi api, Handle device) {
  /** Without this option a driver need not remember the parameters. */
  static final String OPTION = "-cl-kernel-arg-info";

  private static final int PROGRAM_KERNEL_NAMES = 0x1168;
  private static final int NUM_ARGS = 0x1191;
  private static final int ARG_ADDRESS_QUALIFIER = 0x1196;
  private static final int ARG_TYPE_NAME = 0x1198;
  private static final int ADDRESS_LOCAL = 0x119C;
  private static final int ADDRESS_PRIVATE = 0x119E;
  private static final int COMPILE_WORK_GROUP_SIZE = 0x11B1;
  private static final Pattern PLAIN_TYPE =
      Pattern.compile("(?:u|unsigned )?(char|short|int|long)(2|4|8|16)?");

  Declarations declarations(Handle program) {
    Map<String, Declarations.EntryPoint> entries = new TreeMap<>();
    String names = DeviceQueries.string(api.clGetProgramInfo(program, PROGRAM_KERNEL_NAMES));
    for (String name : names.split(";", -1)) {
      if (!name.isEmpty()) {
        entries.put(name, entry(program, name));
      }
    }
    return new Declarations(entries, Map.of());
  }

  private Declarations.EntryPoint entry(Handle program, String name) {
    Handle kernel = api.clCreateKernel(program, name);
    try {
      int count = number(api.clGetKernelInfo(kernel, NUM_ARGS));
      List<Parameter> parameters =
          IntStream.range(0, count).mapToObj(index -> parameter(kernel, index)).toList();
      int groupSize = volume(api.clGetKernelWorkGroupInfo(kernel, device, COMPILE_WORK_GROUP_SIZE));
      return new Declarations.EntryPoint(parameters, groupSize, false, null);
    } finally {
      api.clReleaseKernel(kernel);
    }
  }

  private Parameter parameter(Handle kernel, int index) {
    try {
      return switch (number(api.clGetKernelArgInfo(kernel, index, ARG_ADDRESS_QUALIFIER))) {
        case ADDRESS_LOCAL -> new Parameter(Kind.LOCAL_MEMORY, 0);
        case ADDRESS_PRIVATE -> {
          String type = DeviceQueries.string(api.clGetKernelArgInfo(kernel, index, ARG_TYPE_NAME));
          yield new Parameter(Kind.VALUE, bytesOf(type));
        }
        default -> new Parameter(Kind.BUFFER, 0);
      };
    } catch (DriverException | NoMemory notKept) {
      return new Parameter(Kind.UNKNOWN, 0);
    }
  }

  private static int bytesOf(String type) {
    Matcher plain = PLAIN_TYPE.matcher(type);
    return plain.matches()
        ? Integer.parseInt(Objects.toString(plain.group(2), "1"))
            << List.of("char", "short", "int", "long").indexOf(plain.group(1))
        : 0;
  }

  private static int number(byte[] answer) {
    return ByteBuffer.wrap(answer).order(ByteOrder.nativeOrder()).getInt();
  }

  private static int volume(byte[] sizes) {
    ByteBuffer axes = ByteBuffer.wrap(sizes).order(ByteOrder.nativeOrder());
    return (int) (axes.getLong() * axes.getLong() * axes.getLong());
  }
}
