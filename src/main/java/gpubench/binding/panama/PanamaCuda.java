package gpubench.binding.panama;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gpubench.device.Argument;
import gpubench.device.Handle;
import gpubench.device.cuda.CudaApi;
import gpubench.device.cuda.CudaStatus;
import gpubench.device.cuda.CudaVersion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * libcuda.so.1. The plain names of the _v2 calls exist too, with 32-bit sizes. Later suffixes than
 * these are missing from drivers that are still for rent.
 */
final class PanamaCuda implements CudaApi {
  private static final int TEXT_BYTES = 256;
  private static final int UUID_BYTES = 16;
  private static final MemorySegment DEFAULT_STREAM = NULL;

  private final Library cuda;

  PanamaCuda(String library) {
    cuda = Library.load(library, CudaStatus::check);
  }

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
    return new CudaVersion((int) cuda.output("cuDriverGetVersion", List::of));
  }

  @Override
  public int cuDeviceGetCount() {
    return (int) cuda.output("cuDeviceGetCount", List::of);
  }

  @Override
  public int cuDeviceGet(int ordinal) {
    return (int) cuda.output("cuDeviceGet", out -> List.of(out, ordinal));
  }

  @Override
  public String cuDeviceGetName(int device) {
    return cuda.text("cuDeviceGetName", TEXT_BYTES, out -> List.of(out, TEXT_BYTES, device));
  }

  @Override
  public int cuDeviceGetAttribute(int attribute, int device) {
    return (int) cuda.output("cuDeviceGetAttribute", out -> List.of(out, attribute, device));
  }

  @Override
  public long cuDeviceTotalMem(int device) {
    return cuda.output("cuDeviceTotalMem_v2", out -> List.of(out, device));
  }

  @Override
  public byte[] cuDeviceGetUuid(int device) {
    return cuda.bytes("cuDeviceGetUuid_v2", UUID_BYTES, out -> List.of(out, device));
  }

  @Override
  public String cuDeviceGetPCIBusId(int device) {
    return cuda.text("cuDeviceGetPCIBusId", TEXT_BYTES, out -> List.of(out, TEXT_BYTES, device));
  }

  @Override
  public Handle cuDevicePrimaryCtxRetain(int device) {
    return new Address(cuda.output("cuDevicePrimaryCtxRetain", out -> List.of(out, device)));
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
    return cuda.output("cuCtxGetLimit", out -> List.of(out, limit));
  }

  @Override
  public void cuCtxSetLimit(int limit, long value) {
    cuda.call("cuCtxSetLimit", limit, value);
  }

  @Override
  public int cuFuncGetAttribute(int attribute, Handle function) {
    return (int) cuda.output("cuFuncGetAttribute", out -> List.of(out, attribute, function));
  }

  @Override
  public long cuMemGetInfo() {
    return Library.scratch(
        arena -> cuda.output("cuMemGetInfo_v2", free -> List.of(free, arena.allocate(JAVA_LONG))));
  }

  @Override
  public Handle cuMemAlloc(long bytes) {
    return new Address(cuda.output("cuMemAlloc_v2", out -> List.of(out, bytes)));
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
    cuda.call(
        "cuMemcpyDtoDAsync_v2",
        Address.of(target) + targetOffset,
        Address.of(source) + offset,
        bytes,
        DEFAULT_STREAM);
  }

  @Override
  public int[] cuMemcpyDtoH(Handle source, long offset, int words) {
    return cuda.words(
        "cuMemcpyDtoH_v2", words, out -> List.of(out, Address.of(source) + offset, out.byteSize()));
  }

  @Override
  public void cuMemcpyHtoD(Handle target, long offset, Argument value) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = Address.pointerTo(value, arena);
      cuda.call("cuMemcpyHtoD_v2", Address.of(target) + offset, bytes, bytes.byteSize());
    }
  }

  @Override
  public Handle cuModuleGetGlobal(Handle module, String name) {
    return new Address(
        Library.scratch(
            arena ->
                cuda.output(
                    "cuModuleGetGlobal_v2",
                    out ->
                        List.of(
                            out, arena.allocate(JAVA_LONG), module, arena.allocateFrom(name)))));
  }

  @Override
  public Handle cuModuleLoadData(byte[] image) {
    return new Address(
        Library.scratch(
            arena ->
                cuda.output(
                    "cuModuleLoadData",
                    out -> List.of(out, arena.allocateFrom(JAVA_BYTE, image)))));
  }

  @Override
  public Handle cuModuleGetFunction(Handle module, String name) {
    return new Address(
        Library.scratch(
            arena ->
                cuda.output(
                    "cuModuleGetFunction", out -> List.of(out, module, arena.allocateFrom(name)))));
  }

  @Override
  public void cuModuleUnload(Handle module) {
    cuda.call("cuModuleUnload", module);
  }

  @Override
  public void cuLaunchKernel(Handle function, int blocks, int blockSize, List<Argument> arguments) {
    try (Arena arena = Arena.ofConfined()) {
      long[] pointers =
          arguments.stream()
              .mapToLong(argument -> Address.pointerTo(argument, arena).address())
              .toArray();
      cuda.call(
          "cuLaunchKernel",
          function,
          blocks,
          1,
          1,
          blockSize,
          1,
          1,
          0,
          DEFAULT_STREAM,
          arena.allocateFrom(JAVA_LONG, pointers),
          NULL);
    }
  }

  @Override
  public Handle cuEventCreate(int flags) {
    return new Address(cuda.output("cuEventCreate", out -> List.of(out, flags)));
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
    return Float.intBitsToFloat(
        (int) cuda.output("cuEventElapsedTime", out -> List.of(out, start, end)));
  }

  @Override
  public void cuEventDestroy(Handle event) {
    cuda.call("cuEventDestroy_v2", event);
  }
}
