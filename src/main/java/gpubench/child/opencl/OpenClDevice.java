package gpubench.child.opencl;

import gpubench.device.Argument;
import gpubench.device.CompileErrors;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.DriverStatus;
import gpubench.device.Grid;
import gpubench.device.Handle;
import gpubench.device.HostMemory;
import gpubench.device.LibcApi;
import gpubench.device.Source;
import gpubench.system.Sha256;
import gpubench.system.error.CompileException;
import gpubench.system.error.OutOfMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A context and an in-order, profiling queue on one device. */
final class OpenClDevice implements Device {
  private static final long QUEUE_PROFILING_ENABLE = 2;
  private static final long MEM_READ_WRITE = 1;
  private static final long MEM_USE_HOST_PTR = 8;
  private static final String OPENCL_1_2 = "-cl-std=CL1.2";
  private static final int PROGRAM_BUILD_LOG = 0x1183;
  private static final int PROFILING_COMMAND_START = 0x1282;
  private static final int PROFILING_COMMAND_END = 0x1283;
  // NVIDIA's driver has hung or failed on a fill of 2 GiB or more.
  private static final long LARGEST_FILL_BYTES = 1L << 30;

  private final OpenClApi api;
  private final DeviceQueries queries;
  private final DeviceInfo info;
  private final LibcApi libc;
  private final HostMemory host;
  private final Handle context;
  private final Handle queue;
  private long allocatedBytes;
  private long earliestStart;
  private long latestEnd;

  OpenClDevice(DeviceQueries queries, DeviceInfo info, LibcApi libc, HostMemory host) {
    this.api = queries.api();
    this.queries = queries;
    this.info = info;
    this.libc = libc;
    this.host = host;
    context = api.clCreateContext(queries.device());
    queue = api.clCreateCommandQueue(context, queries.device(), QUEUE_PROFILING_ENABLE);
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public Program compile(Source source) {
    return retryingAsOpenCl12(source, tried -> new OpenClProgram(tried, build(tried)));
  }

  @Override
  public Declarations inspect(Source source) {
    return retryingAsOpenCl12(source, this::declarations);
  }

  /**
   * Most kernels are written for OpenCL C 1.2, and later versions refuse some of their pointers. A
   * source that names no version therefore gets a second try. If both fail, the first log is shown.
   */
  private <T> T retryingAsOpenCl12(Source source, Function<Source, T> compiler) {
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

  private static boolean namesItsLanguage(Source source) {
    return source.options().stream().anyMatch(option -> option.contains("-cl-std="));
  }

  private Declarations declarations(Source source) {
    Handle program = build(source.withOption(KernelQueries.OPTION));
    try {
      return new KernelQueries(api, queries.device()).declarations(program);
    } finally {
      api.clReleaseProgram(program);
    }
  }

  @Override
  public Buffer allocate(long bytes) {
    if (bytes > queries.largestBuffer()) {
      throw new OutOfMemoryException(
          "its driver allows at most " + (queries.largestBuffer() >> 20) + " MiB in one buffer");
    }
    // ROCm would put a buffer that does not fit into the host's memory, and say nothing.
    long free = queries.freeBytes().orElse(Long.MAX_VALUE);
    if (bytes > free) {
      throw new OutOfMemoryException("only " + (free >> 20) + " MiB of its memory is free");
    }
    if (info.integrated()) {
      host.requireSpare(bytes);
    }
    // An earlier kernel's fault must not pass for a lack of memory below.
    api.clFinish(queue);
    HugePages pages = info.kind() == DeviceInfo.Kind.CPU ? new HugePages(libc, host, bytes) : null;
    Handle memory = null;
    try {
      long flags = MEM_READ_WRITE | (pages == null ? 0 : MEM_USE_HOST_PTR);
      memory = api.clCreateBuffer(context, flags, bytes, pages == null ? 0 : pages.address());
      // Drivers put off the allocation, and so its failure, until the first use.
      api.clEnqueueFillBuffer(queue, memory, 0, 0, Integer.BYTES);
      api.clFinish(queue);
      allocatedBytes += bytes;
      return new OpenClBuffer(this, memory, bytes, pages);
    } catch (DriverException | NoMemory e) {
      release(memory, pages);
      if (e.status() == OpenClStatus.OUT_OF_RESOURCES || e instanceof NoMemory) {
        throw new OutOfMemoryException(e.failedCall());
      }
      throw e;
    }
  }

  @Override
  public long allocatedBytes() {
    return allocatedBytes;
  }

  @Override
  public long roomBytes() {
    if (info.kind() == DeviceInfo.Kind.CPU) {
      return host.availableBytes() / 4 * 3;
    }
    long total = info.memoryMib() << 20;
    if (info.integrated()) {
      return host.roomForIntegratedGpu(queries.freeBytes().orElse(total));
    }
    // Where the driver does not tell how much is free, a quarter is left for others.
    return queries.freeBytes().orElse(total / 4 * 3);
  }

  @Override
  public long largestBufferBytes() {
    return queries.largestBuffer();
  }

  @Override
  public Launch asOne(Supplier<Launch> queueing) {
    Launch queued = queueing.get();
    return () -> {
      earliestStart = Long.MAX_VALUE;
      queued.awaitNanos();
      return latestEnd - earliestStart;
    };
  }

  @Override
  public void close() {
    api.clFinish(queue);
    api.clReleaseCommandQueue(queue);
    api.clReleaseContext(context);
  }

  private List<String> flags(Source source) {
    List<String> flags = new ArrayList<>(List.of("-w"));
    if (!namesItsLanguage(source)) {
      flags.add("-cl-std=" + queries.language());
    }
    flags.addAll(source.options());
    return flags;
  }

  private Handle build(Source source) {
    List<String> flags = flags(source);
    return source.withFilesOnDisk(onDisk -> build(source.title(), onDisk, flags));
  }

  private Handle build(String title, Source.OnDisk source, List<String> flags) {
    Handle program = api.clCreateProgramWithSource(context, source.text());
    int code;
    try (IncludeOptions includes = new IncludeOptions()) {
      List<String> options = new ArrayList<>(flags);
      source.includeFolders().forEach(folder -> options.add(includes.option(folder)));
      code = api.clBuildProgram(program, queries.device(), String.join(" ", options));
    }
    if (code == 0) {
      return program;
    }
    DriverStatus status = OpenClStatus.of(code);
    if (status == OpenClStatus.OUT_OF_HOST_MEMORY
        || status == OpenClStatus.COMPILER_NOT_AVAILABLE) {
      api.clReleaseProgram(program);
      throw DriverException.of("clBuildProgram", status);
    }
    byte[] log = api.clGetProgramBuildInfo(program, queries.device(), PROGRAM_BUILD_LOG);
    api.clReleaseProgram(program);
    throw CompileErrors.of("OpenCL (status " + code + ")", title, DeviceQueries.string(log));
  }

  private void release(@Nullable Handle memory, @Nullable HugePages pages) {
    if (memory != null) {
      api.clReleaseMemObject(memory);
    }
    if (pages != null) {
      pages.close();
    }
  }

  private void setArguments(Handle kernel, String name, List<Argument> arguments) {
    // PoCL aborts the process if a launch asks for too much local memory, so that is checked here.
    long local = 0;
    for (Argument argument : arguments) {
      local += argument instanceof Argument.Local(int bytes) ? bytes : 0;
    }
    if (local > 0 && local > queries.localMemory()) {
      throw CompileErrors.tooMuchMemory("local", local, "it has " + queries.localMemory());
    }
    for (int i = 0; i < arguments.size(); i++) {
      try {
        api.clSetKernelArg(kernel, i, arguments.get(i));
      } catch (DriverException e) {
        throw e.status() == OpenClStatus.INVALID_ARG_SIZE
            ? CompileErrors.refusedArgument(name, i, e)
            : e;
      }
    }
  }

  private Launch launch(Handle kernel, Grid grid) {
    Handle event;
    try {
      event = api.clEnqueueNDRangeKernel(queue, kernel, grid);
    } catch (DriverException e) {
      if (!OpenClStatus.refusesTheGroupSize(e.status())) {
        throw e;
      }
      // NVIDIA also says OUT_OF_RESOURCES after an earlier kernel's fault, and then this fails too.
      api.clFinish(queue);
      throw CompileErrors.refusedLaunch(grid.groupSize(), e);
    }
    api.clFlush(queue);
    return () -> {
      api.clWaitForEvents(event);
      long start = api.clGetEventProfilingInfo(event, PROFILING_COMMAND_START);
      earliestStart = Math.min(earliestStart, start);
      latestEnd = api.clGetEventProfilingInfo(event, PROFILING_COMMAND_END);
      api.clReleaseEvent(event);
      return latestEnd - start;
    };
  }

  private final class OpenClProgram implements Program {
    private final Source source;
    private final Handle program;
    private final List<Handle> kernels = new ArrayList<>();

    OpenClProgram(Source source, Handle program) {
      this.source = source;
      this.program = program;
    }

    @Override
    public Kernel kernel(String name) {
      try {
        Handle kernel = api.clCreateKernel(program, name);
        kernels.add(kernel);
        return (grid, arguments) -> {
          setArguments(kernel, name, arguments);
          return launch(kernel, grid);
        };
      } catch (DriverException e) {
        throw e.status() == OpenClStatus.INVALID_KERNEL_NAME
            ? CompileErrors.missingKernel(source.title(), name)
            : e;
      }
    }

    @Override
    public Binary binary(String entry) {
      byte[] binary = api.clGetProgramInfoBinary(program);
      return new Binary(
          Sha256.hex(binary), binary.length, "OpenCL " + info.driver(), flags(source), null);
    }

    @Override
    public void close() {
      kernels.forEach(api::clReleaseKernel);
      api.clReleaseProgram(program);
    }
  }

  private record OpenClBuffer(
      OpenClDevice owner, Handle handle, long bytes, @Nullable HugePages pages) implements Buffer {
    @Override
    public void fill(int word) {
      for (long offset = 0; offset < bytes; offset += LARGEST_FILL_BYTES) {
        long length = Math.min(LARGEST_FILL_BYTES, bytes - offset);
        owner.api.clEnqueueFillBuffer(owner.queue, handle, word, offset, length);
      }
    }

    @Override
    public void copyTo(long offset, Buffer target, long targetOffset, long length) {
      owner.api.clEnqueueCopyBuffer(
          owner.queue, handle, target.handle(), offset, targetOffset, length);
    }

    @Override
    public void write(long offset, byte[] content) {
      owner.api.clEnqueueWriteBuffer(owner.queue, handle, offset, content);
    }

    @Override
    public int[] read(long offset, int words) {
      return owner.api.clEnqueueReadBuffer(owner.queue, handle, offset, words);
    }

    @Override
    public void close() {
      owner.allocatedBytes -= bytes;
      owner.api.clFinish(owner.queue);
      owner.release(handle, pages);
    }
  }
}
