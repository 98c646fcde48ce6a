package gpubench.child.binding;

import static gpubench.child.binding.JniBinding.Wrapped.unwrap;
import static gpubench.child.cuda.CudaStatus.check;

import gpubench.child.binding.JniBinding.Wrapped;
import gpubench.child.cuda.CudaApi;
import gpubench.device.Argument;
import gpubench.device.CudaVersion;
import gpubench.device.Grid;
import gpubench.device.Handle;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** The driver API through JCuda. A null stream is the default one. */
record JniCuda(CudaApi panama) implements CudaApi {
  private static final int TEXT_BYTES = 256;

  @Override
  public String path() {
    return panama.path();
  }

  @Override
  public void cuInit() {
    check("cuInit", JCudaDriver.cuInit(0));
  }

  @Override
  public CudaVersion cuDriverGetVersion() {
    return new CudaVersion(number("cuDriverGetVersion", JCudaDriver::cuDriverGetVersion));
  }

  @Override
  public int cuDeviceGetCount() {
    return number("cuDeviceGetCount", JCudaDriver::cuDeviceGetCount);
  }

  /** JCuda hides the driver's own number, so the ordinal stands for the device. */
  @Override
  public int cuDeviceGet(int ordinal) {
    device(ordinal);
    return ordinal;
  }

  @Override
  public String cuDeviceGetName(int device) {
    byte[] name = new byte[TEXT_BYTES + 1];
    check("cuDeviceGetName", JCudaDriver.cuDeviceGetName(name, TEXT_BYTES, device(device)));
    return MemorySegment.ofArray(name).getString(0);
  }

  @Override
  public int cuDeviceGetAttribute(int attribute, int device) {
    return number(
        "cuDeviceGetAttribute",
        out -> JCudaDriver.cuDeviceGetAttribute(out, attribute, device(device)));
  }

  @Override
  public long cuDeviceTotalMem(int device) {
    return size("cuDeviceTotalMem", out -> JCudaDriver.cuDeviceTotalMem(out, device(device)));
  }

  /** JCuda binds only the old call, which gives every MIG slice the UUID of its board. */
  @Override
  public byte[] cuDeviceGetUuid(int device) {
    return panama.cuDeviceGetUuid(panama.cuDeviceGet(device));
  }

  @Override
  public String cuDeviceGetPCIBusId(int device) {
    String[] busId = {""};
    check(
        "cuDeviceGetPCIBusId", JCudaDriver.cuDeviceGetPCIBusId(busId, TEXT_BYTES, device(device)));
    return busId[0];
  }

  @Override
  public Handle cuDevicePrimaryCtxRetain(int device) {
    CUcontext context = new CUcontext();
    check(
        "cuDevicePrimaryCtxRetain", JCudaDriver.cuDevicePrimaryCtxRetain(context, device(device)));
    return new Wrapped(context);
  }

  @Override
  public void cuDevicePrimaryCtxRelease(int device) {
    check("cuDevicePrimaryCtxRelease", JCudaDriver.cuDevicePrimaryCtxRelease(device(device)));
  }

  @Override
  public void cuCtxSetCurrent(Handle context) {
    check("cuCtxSetCurrent", JCudaDriver.cuCtxSetCurrent(unwrap(context)));
  }

  @Override
  public void cuCtxSynchronize() {
    check("cuCtxSynchronize", JCudaDriver.cuCtxSynchronize());
  }

  @Override
  public long cuCtxGetLimit(int limit) {
    return size("cuCtxGetLimit", out -> JCudaDriver.cuCtxGetLimit(out, limit));
  }

  @Override
  public void cuCtxSetLimit(int limit, long value) {
    check("cuCtxSetLimit", JCudaDriver.cuCtxSetLimit(limit, value));
  }

  @Override
  public int cuFuncGetAttribute(int attribute, Handle function) {
    return number(
        "cuFuncGetAttribute",
        out -> JCudaDriver.cuFuncGetAttribute(out, attribute, unwrap(function)));
  }

  @Override
  public long cuMemGetInfo() {
    return size("cuMemGetInfo", free -> JCudaDriver.cuMemGetInfo(free, new long[1]));
  }

  @Override
  public Handle cuMemAlloc(long bytes) {
    CUdeviceptr address = new CUdeviceptr();
    check("cuMemAlloc", JCudaDriver.cuMemAlloc(address, bytes));
    return new Wrapped(address);
  }

  @Override
  public void cuMemFree(Handle memory) {
    check("cuMemFree", JCudaDriver.cuMemFree(memory(memory)));
  }

  @Override
  public void cuMemsetD32Async(Handle memory, int word, long words) {
    check("cuMemsetD32Async", JCudaDriver.cuMemsetD32Async(memory(memory), word, words, null));
  }

  @Override
  public void cuMemcpyDtoDAsync(
      Handle target, long targetOffset, Handle source, long offset, long bytes) {
    CUdeviceptr to = memory(target).withByteOffset(targetOffset);
    CUdeviceptr from = memory(source).withByteOffset(offset);
    check("cuMemcpyDtoDAsync", JCudaDriver.cuMemcpyDtoDAsync(to, from, bytes, null));
  }

  @Override
  public void cuMemcpyDtoH(MemorySegment target, Handle source, long offset) {
    CUdeviceptr from = memory(source).withByteOffset(offset);
    Pointer to = Pointer.to(target.asByteBuffer());
    check("cuMemcpyDtoH", JCudaDriver.cuMemcpyDtoH(to, from, target.byteSize()));
  }

  @Override
  public void cuMemcpyHtoD(Handle target, long offset, MemorySegment source) {
    CUdeviceptr to = memory(target).withByteOffset(offset);
    Pointer from = Pointer.to(source.asByteBuffer());
    check("cuMemcpyHtoD", JCudaDriver.cuMemcpyHtoD(to, from, source.byteSize()));
  }

  @Override
  public void cuMemcpyHtoD(Handle target, long offset, Argument value) {
    CUdeviceptr to = memory(target).withByteOffset(offset);
    check("cuMemcpyHtoD", JCudaDriver.cuMemcpyHtoD(to, pointerTo(value), value.size()));
  }

  @Override
  public Handle cuModuleGetGlobal(Handle module, String name) {
    CUdeviceptr address = new CUdeviceptr();
    check(
        "cuModuleGetGlobal",
        JCudaDriver.cuModuleGetGlobal(address, new long[1], unwrap(module), name));
    return new Wrapped(address);
  }

  @Override
  public Handle cuModuleLoadData(byte[] image) {
    CUmodule module = new CUmodule();
    check("cuModuleLoadData", JCudaDriver.cuModuleLoadData(module, image));
    return new Wrapped(module);
  }

  @Override
  public Handle cuModuleGetFunction(Handle module, String name) {
    CUfunction function = new CUfunction();
    check("cuModuleGetFunction", JCudaDriver.cuModuleGetFunction(function, unwrap(module), name));
    return new Wrapped(function);
  }

  @Override
  public void cuModuleUnload(Handle module) {
    check("cuModuleUnload", JCudaDriver.cuModuleUnload(unwrap(module)));
  }

  @Override
  public void cuFuncSetAttribute(Handle function, int attribute, int value) {
    check("cuFuncSetAttribute", JCudaDriver.cuFuncSetAttribute(unwrap(function), attribute, value));
  }

  @Override
  public void cuLaunchKernel(Handle function, Grid grid, List<Argument> arguments) {
    Pointer pointers =
        Pointer.to(arguments.stream().map(JniCuda::pointerTo).toArray(Pointer[]::new));
    check(
        "cuLaunchKernel",
        JCudaDriver.cuLaunchKernel(
            unwrap(function),
            grid.groupsAlong(0),
            grid.groupsAlong(1),
            grid.groupsAlong(2),
            grid.groupAlong(0),
            grid.groupAlong(1),
            grid.groupAlong(2),
            grid.sharedBytes(),
            null,
            pointers,
            null));
  }

  @Override
  public Handle cuEventCreate(int flags) {
    CUevent event = new CUevent();
    check("cuEventCreate", JCudaDriver.cuEventCreate(event, flags));
    return new Wrapped(event);
  }

  @Override
  public void cuEventRecord(Handle event) {
    check("cuEventRecord", JCudaDriver.cuEventRecord(unwrap(event), null));
  }

  @Override
  public void cuEventSynchronize(Handle event) {
    check("cuEventSynchronize", JCudaDriver.cuEventSynchronize(unwrap(event)));
  }

  @Override
  public float cuEventElapsedTime(Handle start, Handle end) {
    float[] millis = new float[1];
    check("cuEventElapsedTime", JCudaDriver.cuEventElapsedTime(millis, unwrap(start), unwrap(end)));
    return millis[0];
  }

  @Override
  public void cuEventDestroy(Handle event) {
    check("cuEventDestroy", JCudaDriver.cuEventDestroy(unwrap(event)));
  }

  private static int number(String call, ToIntFunction<int[]> writer) {
    int[] out = new int[1];
    check(call, writer.applyAsInt(out));
    return out[0];
  }

  private static long size(String call, ToIntFunction<long[]> writer) {
    long[] out = new long[1];
    check(call, writer.applyAsInt(out));
    return out[0];
  }

  private static CUdevice device(int ordinal) {
    CUdevice device = new CUdevice();
    check("cuDeviceGet", JCudaDriver.cuDeviceGet(device, ordinal));
    return device;
  }

  private static CUdeviceptr memory(Handle handle) {
    return unwrap(handle);
  }

  private static Pointer pointerTo(Argument argument) {
    return switch (argument) {
      case Argument.DeviceBuffer(Handle handle) -> Pointer.to(memory(handle));
      case Argument.ByValue(byte[] bytes) -> Pointer.to(bytes);
      case Argument.Local _ -> throw new IllegalArgumentException("CUDA has no local arguments");
    };
  }
}
