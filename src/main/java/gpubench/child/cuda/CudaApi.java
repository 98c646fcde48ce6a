package gpubench.child.cuda;

import gpubench.device.Argument;
import gpubench.device.CudaVersion;
import gpubench.device.Grid;
import gpubench.device.Handle;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** The driver API, one method for each C call. A failure throws through {@link CudaStatus}. */
public interface CudaApi {
  String path();

  void cuInit();

  CudaVersion cuDriverGetVersion();

  int cuDeviceGetCount();

  int cuDeviceGet(int ordinal);

  String cuDeviceGetName(int device);

  int cuDeviceGetAttribute(int attribute, int device);

  long cuDeviceTotalMem(int device);

  byte[] cuDeviceGetUuid(int device);

  String cuDeviceGetPCIBusId(int device);

  Handle cuDevicePrimaryCtxRetain(int device);

  void cuDevicePrimaryCtxRelease(int device);

  void cuCtxSetCurrent(Handle context);

  void cuCtxSynchronize();

  long cuCtxGetLimit(int limit);

  void cuCtxSetLimit(int limit, long value);

  /** Returns the free bytes. */
  long cuMemGetInfo();

  Handle cuMemAlloc(long bytes);

  void cuMemFree(Handle memory);

  void cuMemsetD32Async(Handle memory, int word, long words);

  void cuMemcpyDtoDAsync(Handle target, long targetOffset, Handle source, long offset, long bytes);

  void cuMemcpyDtoH(MemorySegment target, Handle source, long offset);

  void cuMemcpyHtoD(Handle target, long offset, MemorySegment source);

  /** Copies the bytes, or for a buffer its address. */
  void cuMemcpyHtoD(Handle target, long offset, Argument value);

  Handle cuModuleLoadData(byte[] image);

  Handle cuModuleGetGlobal(Handle module, String name);

  Handle cuModuleGetFunction(Handle module, String name);

  int cuFuncGetAttribute(int attribute, Handle function);

  void cuModuleUnload(Handle module);

  void cuFuncSetAttribute(Handle function, int attribute, int value);

  void cuLaunchKernel(Handle function, Grid grid, List<Argument> arguments);

  Handle cuEventCreate(int flags);

  void cuEventRecord(Handle event);

  void cuEventSynchronize(Handle event);

  /** Returns milliseconds. */
  float cuEventElapsedTime(Handle start, Handle end);

  void cuEventDestroy(Handle event);
}
