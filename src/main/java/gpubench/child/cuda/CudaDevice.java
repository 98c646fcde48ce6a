package gpubench.child.cuda;

import static gpubench.device.CompileErrors.tooMuchMemory;

import gpubench.child.cuda.ToolchainChoice.Toolchain;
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
import gpubench.device.Source;
import gpubench.system.Sha256;
import gpubench.system.error.BenchException;
import gpubench.system.error.CompileException;
import gpubench.system.error.OutOfMemoryException;
import gpubench.system.error.StoppedException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** A card's primary context. All work goes to its default stream, and so runs in order. */
final class CudaDevice implements Device {
  // With this flag the host sleeps instead of spinning. Other launches are queued meanwhile, so the
  // time that it takes to wake does not idle the device.
  private static final int EVENT_BLOCKING_SYNC = 1;
  private static final int LIMIT_MAX_L2_FETCH_GRANULARITY = 5;
  private static final int FUNC_ATTRIBUTE_MAX_THREADS = 0;
  private static final int FUNC_ATTRIBUTE_NUM_REGS = 4;
  private static final int FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;

  private static final int MAX_BLOCK_DEPTH = 64;

  private final CudaApi api;
  private final DeviceInfo info;
  private final Function<Source, Toolchain> toolchainFor;
  private final HostMemory host;
  private final int device;
  private final Handle context;
  private long allocatedBytes;
  private int l2FetchBytes;
  private long driversL2FetchBytes;

  CudaDevice(
      CudaApi api, DeviceInfo info, Function<Source, Toolchain> toolchainFor, HostMemory host) {
    this.host = host;
    this.api = api;
    this.info = info;
    this.toolchainFor = toolchainFor;
    api.cuInit();
    device = api.cuDeviceGet(info.index());
    context = api.cuDevicePrimaryCtxRetain(device);
    attachThread();
  }

  @Override
  public void attachThread() {
    api.cuCtxSetCurrent(context);
  }

  @Override
  public Program load(Source source, byte[] image) {
    return load(source, image, "");
  }

  /** {@code origin} says how the image was compiled, where that is known. */
  private Program load(Source source, byte[] image, String origin) {
    try {
      return new CudaProgram(source, image, api.cuModuleLoadData(image));
    } catch (NoMemory _) {
      throw new OutOfMemoryException(
          "no room on %s for %s. %s", info.name(), source.title(), DriverStatus.FREE_THE_MEMORY);
    } catch (DriverException e) {
      if (!e.status().isARefusal()) {
        throw e;
      }
      throw new CompileException(
          "the driver of CUDA %s refuses %s%s: %s. %s",
          api.cuDriverGetVersion(), source.title(), origin, e.failedCall(), e.status().advice());
    }
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public Declarations inspect(Source source) {
    Toolchain toolchain = toolchainFor.apply(source);
    return toolchain.compiler().inspect(source, toolchain.target());
  }

  @Override
  public Program compile(Source source) {
    Toolchain toolchain = toolchainFor.apply(source);
    String origin =
        " as " + toolchain.compiler().title() + " compiled it for " + toolchain.target();
    return load(source, toolchain.compiler().compile(source, toolchain.target()), origin);
  }

  @Override
  public Buffer allocate(long bytes) {
    if (info.integrated()) {
      host.requireSpare(bytes);
    }
    try {
      Handle memory = api.cuMemAlloc(bytes);
      allocatedBytes += bytes;
      return new CudaBuffer(api, memory, bytes, () -> allocatedBytes -= bytes);
    } catch (NoMemory e) {
      long free = api.cuMemGetInfo();
      String room = (free >> 20) + " MiB of its memory is free";
      throw new OutOfMemoryException(
          bytes > free ? "only " + room : e.failedCall() + ", although " + room);
    }
  }

  @Override
  public long allocatedBytes() {
    return allocatedBytes;
  }

  @Override
  public long roomBytes() {
    long free = api.cuMemGetInfo();
    return info.integrated() ? host.roomForIntegratedGpu(free) : free;
  }

  @Override
  public void setL2FetchBytes(int bytes) {
    if (bytes == l2FetchBytes) {
      return;
    }
    api.cuCtxSynchronize();
    try {
      if (l2FetchBytes == 0) {
        driversL2FetchBytes = api.cuCtxGetLimit(LIMIT_MAX_L2_FETCH_GRANULARITY);
      }
      api.cuCtxSetLimit(LIMIT_MAX_L2_FETCH_GRANULARITY, bytes == 0 ? driversL2FetchBytes : bytes);
    } catch (DriverException e) {
      if (!e.status().isARefusal()) {
        throw e;
      }
      throw new CompileException(
          "the driver refuses l2_fetch_bytes=%s: %s. Leave that setting out.",
          bytes, e.failedCall());
    }
    l2FetchBytes = bytes;
  }

  @Override
  public void close() {
    api.cuDevicePrimaryCtxRelease(device);
  }

  @Override
  public Launch asOne(Supplier<Launch> queueing) {
    Handle start = api.cuEventCreate(0);
    Handle end = api.cuEventCreate(EVENT_BLOCKING_SYNC);
    Runnable destroy = () -> List.of(start, end).forEach(api::cuEventDestroy);
    api.cuEventRecord(start);
    Launch queued;
    try {
      queued = queueing.get();
    } catch (StoppedException e) {
      // The state of the device is unknown, so it gets no further call.
      throw e;
    } catch (BenchException e) {
      destroy.run();
      throw e;
    }
    api.cuEventRecord(end);
    return () -> {
      queued.awaitNanos();
      api.cuEventSynchronize(end);
      float millis = api.cuEventElapsedTime(start, end);
      destroy.run();
      return Math.round(millis * 1e6);
    };
  }

  private Launch queue(Handle function, Grid grid, List<Argument> arguments) {
    try {
      api.cuLaunchKernel(function, grid, arguments);
      return Launch.NONE;
    } catch (DriverException e) {
      // A block beyond the kernel's launch bounds is only an "invalid value".
      if (e.status() == CudaStatus.LAUNCH_OUT_OF_RESOURCES
          || (e.status() == CudaStatus.INVALID_VALUE && isTooLarge(grid, function))) {
        throw CompileErrors.refusedLaunch(grid.groupSize(), e);
      }
      throw e;
    }
  }

  private boolean isTooLarge(Grid grid, Handle function) {
    return grid.groupAlong(2) > MAX_BLOCK_DEPTH
        || grid.groupSize() > api.cuFuncGetAttribute(FUNC_ATTRIBUTE_MAX_THREADS, function);
  }

  /** A kernel gets more than 48 KiB of shared memory only if the host asks for it. */
  private void allowSharedMemory(Handle function, int bytes) {
    try {
      api.cuFuncSetAttribute(function, FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
    } catch (DriverException e) {
      String limit = "with the kernel's own that is more than the card has";
      throw e.status() == CudaStatus.INVALID_VALUE ? tooMuchMemory("shared", bytes, limit) : e;
    }
  }

  private final class CudaProgram implements Program {
    private final Source source;
    private final byte[] image;
    private final Handle module;
    private final Map<String, Handle> symbols = new HashMap<>();

    CudaProgram(Source source, byte[] image, Handle module) {
      this.image = image;
      this.source = source;
      this.module = module;
    }

    @Override
    public Kernel kernel(String name) {
      try {
        Handle function = api.cuModuleGetFunction(module, Ptx.nameIn(image, name));
        return (grid, arguments) -> {
          if (grid.sharedBytes() > 0) {
            allowSharedMemory(function, grid.sharedBytes());
          }
          return asOne(() -> queue(function, grid, arguments));
        };
      } catch (DriverException e) {
        throw e.status() == CudaStatus.NOT_FOUND ? CompileErrors.missingKernel(source, name) : e;
      }
    }

    @Override
    public void setSymbol(String name, Argument value) {
      api.cuMemcpyHtoD(symbol(name), 0, value);
    }

    @Override
    public void copySymbol(Program from, String name, int bytes) {
      try {
        api.cuMemcpyDtoDAsync(symbol(name), 0, ((CudaProgram) from).symbol(name), 0, bytes);
      } catch (DriverException e) {
        if (e.status() != CudaStatus.NOT_FOUND) {
          throw e;
        }
      }
    }

    @Override
    public Binary binary(String entry) {
      Toolchain toolchain = toolchainFor.apply(source);
      CudaCompiler compiler = toolchain.compiler();
      List<String> flags = compiler.flags(source, toolchain.target());
      Handle function = api.cuModuleGetFunction(module, Ptx.nameIn(image, entry));
      int registers = api.cuFuncGetAttribute(FUNC_ATTRIBUTE_NUM_REGS, function);
      return new Binary(Sha256.hex(image), image.length, compiler.title(), flags, registers);
    }

    @Override
    public void close() {
      api.cuModuleUnload(module);
    }

    private Handle symbol(String name) {
      return symbols.computeIfAbsent(
          name, _ -> api.cuModuleGetGlobal(module, Ptx.nameIn(image, name)));
    }
  }

  private record CudaBuffer(CudaApi api, Handle handle, long bytes, Runnable onClose)
      implements Buffer {
    @Override
    public void fill(int word) {
      api.cuMemsetD32Async(handle, word, bytes / Integer.BYTES);
    }

    @Override
    public void copyTo(long offset, Buffer target, long targetOffset, long length) {
      api.cuMemcpyDtoDAsync(target.handle(), targetOffset, handle, offset, length);
    }

    @Override
    public void upload(long offset, MemorySegment source) {
      api.cuMemcpyHtoD(handle, offset, source);
    }

    @Override
    public void download(long offset, MemorySegment target) {
      api.cuMemcpyDtoH(target, handle, offset);
    }

    @Override
    public void close() {
      onClose.run();
      api.cuCtxSynchronize();
      api.cuMemFree(handle);
    }
  }
}
