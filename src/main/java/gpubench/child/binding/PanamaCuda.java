package gpubench.child.binding;

import static gpubench.child.binding.Library.OUT;
import static java.lang.foreign.MemorySegment.NULL;

import gpubench.child.binding.Library.Address;
import gpubench.child.cuda.CudaApi;
import gpubench.device.Argument;
import gpubench.device.CudaVersion;
import gpubench.device.Grid;
import gpubench.device.Handle;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Calls libcuda.so.1. Where a function has a _v2 form, that is used, because the plain name takes
 * 32-bit sizes. Newer forms are avoided, since drivers that are still in use lack them.
 */
record PanamaCuda(Library cuda) implements CudaApi {
  private static final int TEXT_BYTES = 256;
  private static final int UUID_BYTES = 16;
  private static final MemorySegment DEFAULT_STREAM = NULL;

  @Override
  public String path() {
    return cuda.pathOf("cuInit");
  }

  @Override
  public void cuInit() {
    cuda.call("cuInit", 0);
  }

  @Override
  public CudaVersion cuDriverGetVersion() {
    return new CudaVersion((int) cuda.output("cuDriverGetVersion", OUT));
  }

  @Override
  public int cuDeviceGetCount() {
    return (int) cuda.output("cuDeviceGetCount", OUT);
  }

  @Override
  public int cuDeviceGet(int ordinal) {
    return (int) cuda.output("cuDeviceGet", OUT, ordinal);
  }

  @Override
  public String cuDeviceGetName(int device) {
    return cuda.text("cuDeviceGetName", TEXT_BYTES, OUT, TEXT_BYTES, device);
  }

  @Override
  public int cuDeviceGetAttribute(int attribute, int device) {
    return (int) cuda.output("cuDeviceGetAttribute", OUT, attribute, device);
  }

  @Override
  public long cuDeviceTotalMem(int device) {
    return cuda.output("cuDeviceTotalMem_v2", OUT, device);
  }

  @Override
  public byte[] cuDeviceGetUuid(int device) {
    return cuda.bytes("cuDeviceGetUuid_v2", UUID_BYTES, OUT, device);
  }

  @Override
  public String cuDeviceGetPCIBusId(int device) {
    return cuda.text("cuDeviceGetPCIBusId", TEXT_BYTES, OUT, TEXT_BYTES, device);
  }

  @Override
  public Handle cuDevicePrimaryCtxRetain(int device) {
    return cuda.handle("cuDevicePrimaryCtxRetain", OUT, device);
  }

  @Override
  public void cuDevicePrimaryCtxRelease(int device) {
    cuda.call("cuDevicePrimaryCtxRelease_v2", device);
  }

  @Override
  public void cuCtxSetCurrent(Handle context) {
    cuda.call("cuCtxSetCurrent", context);
  }

  @Override
  public void cuCtxSynchronize() {
    cuda.call("cuCtxSynchronize");
  }

  @Override
  public long cuCtxGetLimit(int limit) {
    return cuda.output("cuCtxGetLimit", OUT, limit);
  }

  @Override
  public void cuCtxSetLimit(int limit, long value) {
    cuda.call("cuCtxSetLimit", limit, value);
  }

  @Override
  public int cuFuncGetAttribute(int attribute, Handle function) {
    return (int) cuda.output("cuFuncGetAttribute", OUT, attribute, function);
  }

  @Override
  public long cuMemGetInfo() {
    return cuda.output("cuMemGetInfo_v2", OUT, new long[1]);
  }

  @Override
  public Handle cuMemAlloc(long bytes) {
    return cuda.handle("cuMemAlloc_v2", OUT, bytes);
  }

  @Override
  public void cuMemFree(Handle memory) {
    cuda.call("cuMemFree_v2", Address.of(memory));
  }

  @Override
  public void cuMemsetD32Async(Handle memory, int word, long words) {
    cuda.call("cuMemsetD32Async", Address.of(memory), word, words, DEFAULT_STREAM);
  }

  @Override
  public void cuMemcpyDtoDAsync(
      Handle target, long targetOffset, Handle source, long offset, long bytes) {
    long to = Address.of(target) + targetOffset;
    cuda.call("cuMemcpyDtoDAsync_v2", to, Address.of(source) + offset, bytes, DEFAULT_STREAM);
  }

  @Override
  public void cuMemcpyDtoH(MemorySegment target, Handle source, long offset) {
    cuda.call("cuMemcpyDtoH_v2", target, Address.of(source) + offset, target.byteSize());
  }

  @Override
  public void cuMemcpyHtoD(Handle target, long offset, MemorySegment source) {
    cuda.call("cuMemcpyHtoD_v2", Address.of(target) + offset, source, source.byteSize());
  }

  @Override
  public void cuMemcpyHtoD(Handle target, long offset, Argument value) {
    cuda.call("cuMemcpyHtoD_v2", Address.of(target) + offset, value, value.size());
  }

  @Override
  public Handle cuModuleGetGlobal(Handle module, String name) {
    return cuda.handle("cuModuleGetGlobal_v2", OUT, new long[1], module, name);
  }

  @Override
  public Handle cuModuleLoadData(byte[] image) {
    return cuda.handle("cuModuleLoadData", OUT, image);
  }

  @Override
  public Handle cuModuleGetFunction(Handle module, String name) {
    return cuda.handle("cuModuleGetFunction", OUT, module, name);
  }

  @Override
  public void cuModuleUnload(Handle module) {
    cuda.call("cuModuleUnload", module);
  }

  @Override
  public void cuFuncSetAttribute(Handle function, int attribute, int value) {
    cuda.call("cuFuncSetAttribute", function, attribute, value);
  }

  @Override
  public void cuLaunchKernel(Handle kernel, Grid grid, List<Argument> arguments) {
    cuda.call(
        "cuLaunchKernel",
        kernel,
        grid.groupsAlong(0),
        grid.groupsAlong(1),
        grid.groupsAlong(2),
        grid.groupAlong(0),
        grid.groupAlong(1),
        grid.groupAlong(2),
        grid.sharedBytes(),
        DEFAULT_STREAM,
        arguments,
        NULL);
  }

  @Override
  public Handle cuEventCreate(int flags) {
    return cuda.handle("cuEventCreate", OUT, flags);
  }

  @Override
  public void cuEventRecord(Handle event) {
    cuda.call("cuEventRecord", event, DEFAULT_STREAM);
  }

  @Override
  public void cuEventSynchronize(Handle event) {
    cuda.call("cuEventSynchronize", event);
  }

  @Override
  public float cuEventElapsedTime(Handle start, Handle end) {
    return Float.intBitsToFloat((int) cuda.output("cuEventElapsedTime", OUT, start, end));
  }

  @Override
  public void cuEventDestroy(Handle event) {
    cuda.call("cuEventDestroy_v2", event);
  }
}
