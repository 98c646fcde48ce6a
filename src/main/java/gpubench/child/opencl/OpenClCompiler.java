package gpubench.child.opencl;

import static gpubench.child.opencl.DeviceQueries.numbers;

import gpubench.child.opencl.OpenClApi.Resource;
import gpubench.device.CompileErrors;
import gpubench.device.Declarations;
import gpubench.device.Declarations.Kind;
import gpubench.device.Declarations.Parameter;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.DriverStatus;
import gpubench.device.Handle;
import gpubench.device.Source;
import gpubench.system.Folders;
import gpubench.system.error.CompileException;
import gpubench.system.error.UnavailableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;

/** Builds programs, and asks them what their kernels declare. The numbers are from cl.h. */
record OpenClCompiler(OpenClApi api, DeviceQueries queries, Handle context) {
  private static final String OPENCL_1_2 = "-cl-std=CL1.2";
  private static final int PROGRAM_BUILD_LOG = 0x1183;
  private static final int PROGRAM_KERNEL_NAMES = 0x1168;
  private static final int NUM_ARGS = 0x1191;
  private static final int ARG_ADDRESS_QUALIFIER = 0x1196;
  private static final int ARG_TYPE_NAME = 0x1198;
  private static final int ADDRESS_LOCAL = 0x119C;
  private static final int ADDRESS_PRIVATE = 0x119E;
  private static final int COMPILE_WORK_GROUP_SIZE = 0x11B1;
  private static final Pattern PLAIN_TYPE =
      Pattern.compile("(?:u|unsigned )?(char|short|int|long)(2|4|8|16)?");

  /**
   * Most kernels are written for OpenCL C 1.2, and later versions refuse some of their pointers. A
   * source that names no version therefore gets a second try. If both fail, the first log is shown.
   */
  <T> T retryingAsOpenCl12(Source source, Function<Source, T> compiler) {
    try {
      return compiler.apply(source);
    } catch (CompileException first) {
      if (namesItsLanguage(source) || flags(source).contains(OPENCL_1_2)) {
        throw first;
      }
      try {
        return compiler.apply(source.withOption(OPENCL_1_2));
      } catch (CompileException _) {
        throw first;
      }
    }
  }

  List<String> flags(Source source) {
    List<String> flags = new ArrayList<>(List.of("-w"));
    if (!namesItsLanguage(source)) {
      flags.add("-cl-std=" + queries.language());
    }
    flags.addAll(source.options());
    return flags;
  }

  private static boolean namesItsLanguage(Source source) {
    return source.options().stream().anyMatch(option -> option.contains("-cl-std="));
  }

  Handle build(Source source) {
    return source.withFilesOnDisk(onDisk -> build(source, onDisk));
  }

  private Handle build(Source source, Source.OnDisk onDisk) {
    List<String> options = flags(source);
    Handle program = api.clCreateProgramWithSource(context, onDisk.text());
    int code;
    List<FileChannel> heldOpen = new ArrayList<>();
    try {

      onDisk.includeFolders().forEach(folder -> options.add(includeOption(folder, heldOpen)));
      code = api.clBuildProgram(program, queries.device(), String.join(" ", options));
    } finally {
      heldOpen.forEach(folder -> Uncheck.run(folder::close));
    }
    if (code == 0) {
      return program;
    }
    DriverStatus status = OpenClStatus.of(code);
    if (status == OpenClStatus.OUT_OF_HOST_MEMORY
        || status == OpenClStatus.COMPILER_NOT_AVAILABLE) {
      api.release(Resource.PROGRAM, program);
      throw DriverException.of("clBuildProgram", status);
    }
    byte[] log = api.clGetProgramBuildInfo(program, queries.device(), PROGRAM_BUILD_LOG);
    api.release(Resource.PROGRAM, program);
    throw CompileErrors.of(
        "OpenCL (status " + code + ")", source.title(), DeviceQueries.string(log));
  }

  /**
   * OpenCL takes its options as one string, and not every driver understands quotes. So a folder
   * with a space in its path is held open, and named by its file descriptor in /proc.
   */
  private static String includeOption(String folder, List<FileChannel> heldOpen) {
    if (!folder.contains(" ")) {
      return "-I " + folder;
    }
    try {
      Path real = Files.createDirectories(Path.of(folder)).toRealPath();
      heldOpen.add(FileChannel.open(real));
      for (Path descriptor : Folders.list(Path.of("/proc/self/fd").toRealPath(), "*")) {
        if (Files.isDirectory(descriptor) && Files.isSameFile(descriptor, real)) {
          return "-I " + descriptor;
        }
      }
      throw new NoSuchFileException(folder);
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot name " + folder + " through /proc",
          e,
          "Keep spaces out of TMPDIR and the pack's folders.");
    }
  }

  Declarations declarations(Source source) {
    // Without this option a driver need not remember the parameters.
    Handle program = build(source.withOption("-cl-kernel-arg-info"));
    try {
      Map<String, Declarations.EntryPoint> entries = new TreeMap<>();
      String names = DeviceQueries.string(api.clGetProgramInfo(program, PROGRAM_KERNEL_NAMES));
      for (String name : names.split(";", -1)) {
        if (!name.isEmpty()) {
          entries.put(name, entry(program, name));
        }
      }
      return new Declarations(entries, Map.of());
    } finally {
      api.release(Resource.PROGRAM, program);
    }
  }

  private Declarations.EntryPoint entry(Handle program, String name) {
    Handle kernel = api.clCreateKernel(program, name);
    try {
      int count = numbers(api.clGetKernelInfo(kernel, NUM_ARGS)).getInt();
      List<Parameter> parameters =
          IntStream.range(0, count).mapToObj(index -> parameter(kernel, index)).toList();
      ByteBuffer axes =
          numbers(api.clGetKernelWorkGroupInfo(kernel, queries.device(), COMPILE_WORK_GROUP_SIZE));
      int groupSize = (int) (axes.getLong() * axes.getLong() * axes.getLong());
      return new Declarations.EntryPoint(parameters, groupSize, false, null);
    } finally {
      api.release(Resource.KERNEL, kernel);
    }
  }

  private Parameter parameter(Handle kernel, int index) {
    try {
      return switch (numbers(api.clGetKernelArgInfo(kernel, index, ARG_ADDRESS_QUALIFIER))
          .getInt()) {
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
}
