package gpubench.child.binding;

import static gpubench.child.binding.Library.OUT;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import gpubench.child.binding.Library.Address;
import gpubench.child.opencl.OpenClApi;
import gpubench.child.opencl.OpenClStatus;
import gpubench.device.Argument;
import gpubench.device.Grid;
import gpubench.device.Handle;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** libOpenCL.so.1, the ICD loader. */
record PanamaOpenCl(Library cl) implements OpenClApi {
  private static final long DEVICE_TYPE_ALL = 0xFFFFFFFFL;
  private static final int BLOCKING = 1;
  private static final long WORD = Long.BYTES;
  private static final int PROGRAM_BINARY_SIZES = 0x1165;
  private static final int PROGRAM_BINARIES = 0x1166;

  @Override
  public String path() {
    return cl.pathOf("clGetPlatformIDs");
  }

  @Override
  public List<Handle> clGetPlatformIDs() {
    return handles("clGetPlatformIDs");
  }

  @Override
  public List<Handle> clGetDeviceIDs(Handle platform) {
    return handles("clGetDeviceIDs", platform, DEVICE_TYPE_ALL);
  }

  @Override
  public byte[] clGetDeviceInfo(Handle device, int query) {
    return answer("clGetDeviceInfo", device, query);
  }

  @Override
  public Handle clCreateContext(Handle device) {
    return create("clCreateContext", NULL, 1, List.of(device), NULL, NULL);
  }

  @Override
  public Handle clCreateCommandQueue(Handle context, Handle device, long properties) {
    return create("clCreateCommandQueue", context, device, properties);
  }

  @Override
  public Handle clCreateBuffer(Handle context, long flags, long bytes, long hostAddress) {
    return create("clCreateBuffer", context, flags, bytes, new Address(hostAddress));
  }

  @Override
  public void clEnqueueFillBuffer(Handle queue, Handle buffer, int word, long offset, long bytes) {
    cl.call(
        "clEnqueueFillBuffer", queue, buffer, Argument.u32(word), 4L, offset, bytes, 0, NULL, NULL);
  }

  @Override
  public void clEnqueueCopyBuffer(
      Handle queue, Handle source, Handle target, long offset, long targetOffset, long bytes) {
    cl.call(
        "clEnqueueCopyBuffer", queue, source, target, offset, targetOffset, bytes, 0, NULL, NULL);
  }

  @Override
  public void clEnqueueReadBuffer(Handle queue, Handle buffer, long offset, MemorySegment target) {
    long bytes = target.byteSize();
    cl.call("clEnqueueReadBuffer", queue, buffer, BLOCKING, offset, bytes, target, 0, NULL, NULL);
  }

  @Override
  public void clEnqueueWriteBuffer(Handle queue, Handle buffer, long offset, MemorySegment source) {
    long bytes = source.byteSize();
    cl.call("clEnqueueWriteBuffer", queue, buffer, BLOCKING, offset, bytes, source, 0, NULL, NULL);
  }

  @Override
  public Handle clCreateProgramWithSource(Handle context, String source) {
    return create("clCreateProgramWithSource", context, 1, List.of(source), NULL);
  }

  @Override
  public int clBuildProgram(Handle program, Handle device, String options) {
    return cl.status("clBuildProgram", program, 1, List.of(device), options, NULL, NULL);
  }

  @Override
  public byte[] clGetProgramBuildInfo(Handle program, Handle device, int query) {
    return answer("clGetProgramBuildInfo", program, device, query);
  }

  @Override
  public byte[] clGetProgramInfoBinary(Handle program) {
    long size = cl.output("clGetProgramInfo", program, PROGRAM_BINARY_SIZES, WORD, OUT, NULL);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment binary = arena.allocate(size);
      cl.call("clGetProgramInfo", program, PROGRAM_BINARIES, WORD, List.of(binary), NULL);
      return binary.toArray(JAVA_BYTE);
    }
  }

  @Override
  public byte[] clGetProgramInfo(Handle program, int query) {
    return answer("clGetProgramInfo", program, query);
  }

  @Override
  public Handle clCreateKernel(Handle program, String name) {
    return create("clCreateKernel", program, name);
  }

  @Override
  public byte[] clGetKernelInfo(Handle kernel, int query) {
    return answer("clGetKernelInfo", kernel, query);
  }

  @Override
  public byte[] clGetKernelArgInfo(Handle kernel, int index, int query) {
    return answer("clGetKernelArgInfo", kernel, index, query);
  }

  @Override
  public byte[] clGetKernelWorkGroupInfo(Handle kernel, Handle device, int query) {
    return answer("clGetKernelWorkGroupInfo", kernel, device, query);
  }

  @Override
  public void clSetKernelArg(Handle kernel, int index, Argument argument) {
    cl.call("clSetKernelArg", kernel, index, argument.size(), argument);
  }

  @Override
  public Handle clEnqueueNDRangeKernel(Handle queue, Handle kernel, Grid grid) {
    Object offset = grid.offsets().map(Object.class::cast).orElse(NULL);
    long[] global = grid.globalSizes();
    long[] local = grid.localSizes();
    return cl.handle(
        "clEnqueueNDRangeKernel",
        queue,
        kernel,
        global.length,
        offset,
        global,
        local,
        0,
        NULL,
        OUT);
  }

  @Override
  public void clFlush(Handle queue) {
    cl.call("clFlush", queue);
  }

  @Override
  public void clFinish(Handle queue) {
    cl.call("clFinish", queue);
  }

  @Override
  public void clWaitForEvents(Handle event) {
    cl.call("clWaitForEvents", 1, List.of(event));
  }

  @Override
  public long clGetEventProfilingInfo(Handle event, int query) {
    return cl.output("clGetEventProfilingInfo", event, query, WORD, OUT, NULL);
  }

  @Override
  public void release(Resource kind, Handle object) {
    cl.call(kind.releaseCall, object);
  }

  /** The clGet calls end alike: the room for the answer, the answer, and its size. */
  private byte[] answer(String function, Object... question) {
    long size = cl.output(function, followedBy(question, 0L, NULL, OUT));
    return cl.bytes(function, size, followedBy(question, size, OUT, NULL));
  }

  private List<Handle> handles(String function, Object... question) {
    int count = (int) cl.output(function, followedBy(question, 0, NULL, OUT));
    if (count == 0) {
      return List.of();
    }
    byte[] bytes = cl.bytes(function, count * WORD, followedBy(question, count, OUT, NULL));
    return LongStream.of(MemorySegment.ofArray(bytes).toArray(JAVA_LONG_UNALIGNED))
        .<Handle>mapToObj(Address::new)
        .toList();
  }

  /** The clCreate calls return the object, and write their status through a last argument. */
  private Handle create(String function, Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment status = arena.allocate(JAVA_INT);
      long object = cl.pointer(function, followedBy(arguments, status));
      OpenClStatus.check(function, status.get(JAVA_INT, 0));
      return new Address(object);
    }
  }

  private static Object[] followedBy(Object[] first, Object... last) {
    return Stream.concat(Stream.of(first), Stream.of(last)).toArray();
  }
}
