package gpubench.binding.panama;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gpubench.device.Argument;
import gpubench.device.Handle;
import gpubench.device.opencl.OpenClApi;
import gpubench.device.opencl.OpenClStatus;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** libOpenCL.so.1, the ICD loader. */
final class PanamaOpenCl implements OpenClApi {
  private static final long DEVICE_TYPE_ALL = 0xFFFFFFFFL;
  private static final int BLOCKING = 1;
  private static final int PROGRAM_BINARY_SIZES = 0x1165;
  private static final int PROGRAM_BINARIES = 0x1166;

  private final Library cl;

  PanamaOpenCl(String library) {
    cl = Library.load(library, OpenClStatus::check);
  }

  @Override
  public String path() {
    return cl.pathOf("clGetPlatformIDs");
  }

  @Override
  public List<Handle> clGetPlatformIDs() {
    int count = (int) cl.output("clGetPlatformIDs", out -> List.of(0, NULL, out));
    return handles("clGetPlatformIDs", count, out -> List.of(count, out, NULL));
  }

  @Override
  public List<Handle> clGetDeviceIDs(Handle platform) {
    int count =
        (int) cl.output("clGetDeviceIDs", out -> List.of(platform, DEVICE_TYPE_ALL, 0, NULL, out));
    return handles(
        "clGetDeviceIDs", count, out -> List.of(platform, DEVICE_TYPE_ALL, count, out, NULL));
  }

  @Override
  public byte[] clGetDeviceInfo(Handle device, int query) {
    return answer("clGetDeviceInfo", device, query);
  }

  @Override
  public Handle clCreateContext(Handle device) {
    return create("clCreateContext", arena -> List.of(NULL, 1, listOf(device, arena), NULL, NULL));
  }

  @Override
  public void clReleaseContext(Handle context) {
    cl.call("clReleaseContext", context);
  }

  @Override
  public Handle clCreateCommandQueue(Handle context, Handle device, long properties) {
    return create("clCreateCommandQueue", _ -> List.of(context, device, properties));
  }

  @Override
  public void clReleaseCommandQueue(Handle queue) {
    cl.call("clReleaseCommandQueue", queue);
  }

  @Override
  public Handle clCreateBuffer(Handle context, long flags, long bytes, long hostAddress) {
    return create("clCreateBuffer", _ -> List.of(context, flags, bytes, new Address(hostAddress)));
  }

  @Override
  public void clReleaseMemObject(Handle buffer) {
    cl.call("clReleaseMemObject", buffer);
  }

  @Override
  public void clEnqueueFillBuffer(Handle queue, Handle buffer, int word, long bytes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment pattern = arena.allocateFrom(JAVA_INT, word);
      cl.call(
          "clEnqueueFillBuffer",
          queue,
          buffer,
          pattern,
          pattern.byteSize(),
          0L,
          bytes,
          0,
          NULL,
          NULL);
    }
  }

  @Override
  public void clEnqueueCopyBuffer(
      Handle queue, Handle source, Handle target, long offset, long targetOffset, long bytes) {
    cl.call(
        "clEnqueueCopyBuffer", queue, source, target, offset, targetOffset, bytes, 0, NULL, NULL);
  }

  @Override
  public int[] clEnqueueReadBuffer(Handle queue, Handle buffer, long offset, int words) {
    return cl.words(
        "clEnqueueReadBuffer",
        words,
        out -> List.of(queue, buffer, BLOCKING, offset, out.byteSize(), out, 0, NULL, NULL));
  }

  @Override
  public void clEnqueueWriteBuffer(Handle queue, Handle buffer, long offset, byte[] content) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocateFrom(JAVA_BYTE, content);
      cl.call(
          "clEnqueueWriteBuffer",
          queue,
          buffer,
          BLOCKING,
          offset,
          bytes.byteSize(),
          bytes,
          0,
          NULL,
          NULL);
    }
  }

  @Override
  public Handle clCreateProgramWithSource(Handle context, String source) {
    return create(
        "clCreateProgramWithSource",
        arena ->
            List.of(context, 1, arena.allocateFrom(ADDRESS, arena.allocateFrom(source)), NULL));
  }

  @Override
  public int clBuildProgram(Handle program, Handle device, String options) {
    return Library.scratch(
        arena ->
            cl.status(
                "clBuildProgram",
                program,
                1,
                listOf(device, arena),
                arena.allocateFrom(options),
                NULL,
                NULL));
  }

  @Override
  public byte[] clGetProgramBuildInfo(Handle program, Handle device, int query) {
    return answer("clGetProgramBuildInfo", program, device, query);
  }

  @Override
  public byte[] clGetProgramInfoBinary(Handle program) {
    long size =
        cl.output(
            "clGetProgramInfo",
            out -> List.of(program, PROGRAM_BINARY_SIZES, out.byteSize(), out, NULL));
    return Library.scratch(
        arena ->
            cl.bytes(
                "clGetProgramInfo",
                size,
                out ->
                    List.of(
                        program,
                        PROGRAM_BINARIES,
                        ADDRESS.byteSize(),
                        arena.allocateFrom(ADDRESS, out),
                        NULL)));
  }

  @Override
  public byte[] clGetProgramInfo(Handle program, int query) {
    return answer("clGetProgramInfo", program, query);
  }

  @Override
  public void clReleaseProgram(Handle program) {
    cl.call("clReleaseProgram", program);
  }

  @Override
  public Handle clCreateKernel(Handle program, String name) {
    return create("clCreateKernel", arena -> List.of(program, arena.allocateFrom(name)));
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
  public void clReleaseKernel(Handle kernel) {
    cl.call("clReleaseKernel", kernel);
  }

  @Override
  public void clSetKernelArg(Handle kernel, int index, Argument argument) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = Address.pointerTo(argument, arena);
      cl.call("clSetKernelArg", kernel, index, value.byteSize(), value);
    }
  }

  @Override
  public Handle clEnqueueNDRangeKernel(
      Handle queue, Handle kernel, long globalOffset, long globalSize, long localSize) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment global = arena.allocateFrom(JAVA_LONG, globalSize);
      MemorySegment local = arena.allocateFrom(JAVA_LONG, localSize);
      return new Address(
          cl.output(
              "clEnqueueNDRangeKernel",
              event ->
                  List.of(
                      queue,
                      kernel,
                      1,
                      globalOffset == 0 ? NULL : arena.allocateFrom(JAVA_LONG, globalOffset),
                      global,
                      local,
                      0,
                      NULL,
                      event)));
    }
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
    try (Arena arena = Arena.ofConfined()) {
      cl.call("clWaitForEvents", 1, listOf(event, arena));
    }
  }

  @Override
  public long clGetEventProfilingInfo(Handle event, int query) {
    return cl.output(
        "clGetEventProfilingInfo", out -> List.of(event, query, out.byteSize(), out, NULL));
  }

  @Override
  public void clReleaseEvent(Handle event) {
    cl.call("clReleaseEvent", event);
  }

  /** The clGet calls end alike: the room for the answer, the answer, and its size. */
  private byte[] answer(String function, Object... question) {
    long size =
        cl.output(
            function, out -> Stream.concat(Stream.of(question), Stream.of(0L, NULL, out)).toList());
    return cl.bytes(
        function,
        size,
        out -> Stream.concat(Stream.of(question), Stream.of(size, out, NULL)).toList());
  }

  /** The clCreate calls return the object, and write their status through a last argument. */
  private Handle create(String function, Function<Arena, List<Object>> arguments) {
    return Library.scratch(
        arena -> {
          MemorySegment status = arena.allocate(JAVA_INT);
          long object =
              cl.pointer(
                  function,
                  Stream.concat(arguments.apply(arena).stream(), Stream.of(status)).toArray());
          OpenClStatus.check(function, status.get(JAVA_INT, 0));
          return new Address(object);
        });
  }

  private List<Handle> handles(
      String function, int count, Function<MemorySegment, List<Object>> arguments) {
    if (count == 0) {
      return List.of();
    }
    ByteBuffer pointers =
        ByteBuffer.wrap(cl.bytes(function, (long) count * Long.BYTES, arguments))
            .order(ByteOrder.nativeOrder());
    return IntStream.range(0, count)
        .<Handle>mapToObj(i -> new Address(pointers.getLong(i * Long.BYTES)))
        .toList();
  }

  private static MemorySegment listOf(Handle only, Arena arena) {
    return arena.allocateFrom(JAVA_LONG, Address.of(only));
  }
}
