package gpubench.child.opencl;

import gpubench.child.opencl.OpenClApi.Resource;
import gpubench.device.Argument;
import gpubench.device.CompileErrors;
import gpubench.device.Declarations;
import gpubench.device.Device;
import gpubench.device.DeviceInfo;
import gpubench.device.DriverException;
import gpubench.device.DriverException.NoMemory;
import gpubench.device.Grid;
import gpubench.device.Handle;
import gpubench.device.HostMemory;
import gpubench.device.LibcApi;
import gpubench.device.Source;
import gpubench.system.Sha256;
import gpubench.system.error.OutOfMemoryException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A context and an in-order, profiling queue on one device. */
final class OpenClDevice implements Device {
  private static final long QUEUE_PROFILING_ENABLE = 2;
  private static final long MEM_READ_WRITE = 1;
  private static final long MEM_USE_HOST_PTR = 8;
  private static final int PROFILING_COMMAND_START = 0x1282;
  private static final int PROFILING_COMMAND_END = 0x1283;
  private static final int MADV_HUGEPAGE = 14;
  private static final long HUGE_PAGE = 2 << 20;
  // NVIDIA's driver has hung or failed on a fill of 2 GiB or more.
  private static final long LARGEST_FILL_BYTES = 1L << 30;

  private final OpenClApi api;
  private final DeviceQueries queries;
  private final DeviceInfo info;
  private final LibcApi libc;
  private final HostMemory host;
  private final Handle context;
  private final Handle queue;
  private final OpenClCompiler compiler;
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
    compiler = new OpenClCompiler(api, queries, context);
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public Program compile(Source source) {
    return compiler.retryingAsOpenCl12(source, tried -> asProgram(tried, compiler.build(tried)));
  }

  @Override
  public Declarations inspect(Source source) {
    return compiler.retryingAsOpenCl12(source, compiler::declarations);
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
    HugePages pages = info.kind() == DeviceInfo.Kind.CPU ? mapHugePages(bytes) : null;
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
    api.release(Resource.QUEUE, queue);
    api.release(Resource.CONTEXT, context);
  }

  private HugePages mapHugePages(long bytes) {
    // Linux would grant more than it has, and kill the process on first touch.
    long available = host.availableBytes();
    if (bytes > available) {
      throw new OutOfMemoryException("only %s MiB of the host's memory is free", available >> 20);
    }
    long mappedBytes = bytes + HUGE_PAGE;
    String refusal = "the host refuses to map that much memory";
    long mapping = libc.mmap(mappedBytes).orElseThrow(() -> new OutOfMemoryException(refusal));
    libc.madvise(mapping, mappedBytes, MADV_HUGEPAGE);
    return new HugePages(mapping, mappedBytes);
  }

  private void release(@Nullable Handle memory, @Nullable HugePages pages) {
    if (memory != null) {
      api.release(Resource.BUFFER, memory);
    }
    if (pages != null) {
      libc.munmap(pages.mapping(), pages.mappedBytes());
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
      api.release(Resource.EVENT, event);
      return latestEnd - start;
    };
  }

  private Program asProgram(Source source, Handle program) {
    List<Handle> kernels = new ArrayList<>();
    return new Program() {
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
              ? CompileErrors.missingKernel(source, name)
              : e;
        }
      }

      @Override
      public Binary binary(String entry) {
        byte[] binary = api.clGetProgramInfoBinary(program);
        String driver = "OpenCL " + info.driver();
        return new Binary(Sha256.hex(binary), binary.length, driver, compiler.flags(source), null);
      }

      @Override
      public void close() {
        kernels.forEach(kernel -> api.release(Resource.KERNEL, kernel));
        api.release(Resource.PROGRAM, program);
      }
    };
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
    public void upload(long offset, MemorySegment source) {
      owner.api.clEnqueueWriteBuffer(owner.queue, handle, offset, source);
    }

    @Override
    public void download(long offset, MemorySegment target) {
      owner.api.clEnqueueReadBuffer(owner.queue, handle, offset, target);
    }

    @Override
    public void close() {
      owner.allocatedBytes -= bytes;
      owner.api.clFinish(owner.queue);
      owner.release(handle, pages);
    }
  }

  /**
   * The memory of a CPU device's buffer, on 2 MiB pages. On 4 KiB pages, random reads would measure
   * TLB misses instead of the memory.
   */
  private record HugePages(long mapping, long mappedBytes) {
    long address() {
      return Math.ceilDiv(mapping, HUGE_PAGE) * HUGE_PAGE;
    }
  }
}
