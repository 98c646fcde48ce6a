package gpubench.child.binding;

import static gpubench.child.binding.JniBinding.Wrapped.unwrap;
import static gpubench.child.opencl.OpenClStatus.check;
import static java.util.Objects.requireNonNull;

import gpubench.child.binding.JniBinding.Wrapped;
import gpubench.child.opencl.OpenClApi;
import gpubench.device.Argument;
import gpubench.device.Grid;
import gpubench.device.Handle;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;
import org.jspecify.annotations.Nullable;

/** The ICD loader through JOCL. */
record JniOpenCl(String path) implements OpenClApi {
  /** A call that gives either the size of its answer or the answer. */
  private interface Query {
    int ask(long size, @Nullable Pointer answer, long @Nullable [] sizeOut);
  }

  @Override
  public List<Handle> clGetPlatformIDs() {
    int[] count = new int[1];
    check("clGetPlatformIDs", CL.clGetPlatformIDs(0, null, count));
    cl_platform_id[] ids = new cl_platform_id[count[0]];
    return handles("clGetPlatformIDs", ids, out -> CL.clGetPlatformIDs(out.length, out, null));
  }

  @Override
  public List<Handle> clGetDeviceIDs(Handle platform) {
    cl_platform_id id = unwrap(platform);
    int[] count = new int[1];
    check("clGetDeviceIDs", CL.clGetDeviceIDs(id, CL.CL_DEVICE_TYPE_ALL, 0, null, count));
    return handles(
        "clGetDeviceIDs",
        new cl_device_id[count[0]],
        out -> CL.clGetDeviceIDs(id, CL.CL_DEVICE_TYPE_ALL, out.length, out, null));
  }

  @Override
  public byte[] clGetDeviceInfo(Handle device, int query) {
    return answer(
        "clGetDeviceInfo",
        (size, out, sizeOut) -> CL.clGetDeviceInfo(unwrap(device), query, size, out, sizeOut));
  }

  @Override
  public Handle clCreateContext(Handle device) {
    cl_device_id[] devices = {unwrap(device)};
    return create(
        "clCreateContext", status -> CL.clCreateContext(null, 1, devices, null, null, status));
  }

  @SuppressWarnings("deprecation") // Its successor needs OpenCL 2.0.
  @Override
  public Handle clCreateCommandQueue(Handle context, Handle device, long properties) {
    return create(
        "clCreateCommandQueue",
        status -> CL.clCreateCommandQueue(unwrap(context), unwrap(device), properties, status));
  }

  @Override
  public Handle clCreateBuffer(Handle context, long flags, long bytes, long hostAddress) {
    // JOCL takes only the address from the view, which could not span 2 GiB.
    Pointer host =
        hostAddress == 0
            ? null
            : Pointer.to(MemorySegment.ofAddress(hostAddress).reinterpret(1).asByteBuffer());
    return create(
        "clCreateBuffer", status -> CL.clCreateBuffer(unwrap(context), flags, bytes, host, status));
  }

  @Override
  public void clEnqueueFillBuffer(Handle queue, Handle buffer, int word, long offset, long bytes) {
    Pointer pattern = Pointer.to(new int[] {word});
    check(
        "clEnqueueFillBuffer",
        CL.clEnqueueFillBuffer(
            unwrap(queue), unwrap(buffer), pattern, Integer.BYTES, offset, bytes, 0, null, null));
  }

  @Override
  public void clEnqueueCopyBuffer(
      Handle queue, Handle source, Handle target, long offset, long targetOffset, long bytes) {
    cl_mem from = unwrap(source);
    cl_mem to = unwrap(target);
    check(
        "clEnqueueCopyBuffer",
        CL.clEnqueueCopyBuffer(
            unwrap(queue), from, to, offset, targetOffset, bytes, 0, null, null));
  }

  @Override
  public void clEnqueueReadBuffer(Handle queue, Handle buffer, long offset, MemorySegment target) {
    Pointer to = Pointer.to(target.asByteBuffer());
    check(
        "clEnqueueReadBuffer",
        CL.clEnqueueReadBuffer(
            unwrap(queue), unwrap(buffer), true, offset, target.byteSize(), to, 0, null, null));
  }

  @Override
  public void clEnqueueWriteBuffer(Handle queue, Handle buffer, long offset, MemorySegment source) {
    Pointer from = Pointer.to(source.asByteBuffer());
    check(
        "clEnqueueWriteBuffer",
        CL.clEnqueueWriteBuffer(
            unwrap(queue), unwrap(buffer), true, offset, source.byteSize(), from, 0, null, null));
  }

  @Override
  public Handle clCreateProgramWithSource(Handle context, String source) {
    return create(
        "clCreateProgramWithSource",
        status ->
            CL.clCreateProgramWithSource(unwrap(context), 1, new String[] {source}, null, status));
  }

  @Override
  public int clBuildProgram(Handle program, Handle device, String options) {
    return CL.clBuildProgram(
        unwrap(program), 1, new cl_device_id[] {unwrap(device)}, options, null, null);
  }

  @Override
  public byte[] clGetProgramBuildInfo(Handle program, Handle device, int query) {
    return answer(
        "clGetProgramBuildInfo",
        (size, out, sizeOut) ->
            CL.clGetProgramBuildInfo(unwrap(program), unwrap(device), query, size, out, sizeOut));
  }

  @Override
  public byte[] clGetProgramInfoBinary(Handle program) {
    String call = "clGetProgramInfo";
    cl_program built = unwrap(program);
    long[] size = new long[1];
    Pointer sizes = Pointer.to(size);
    check(call, CL.clGetProgramInfo(built, CL.CL_PROGRAM_BINARY_SIZES, Sizeof.size_t, sizes, null));
    byte[] binary = new byte[Math.toIntExact(size[0])];
    Pointer binaries = Pointer.to(new Pointer[] {Pointer.to(binary)});
    check(call, CL.clGetProgramInfo(built, CL.CL_PROGRAM_BINARIES, Sizeof.POINTER, binaries, null));
    return binary;
  }

  @Override
  public byte[] clGetProgramInfo(Handle program, int query) {
    return answer(
        "clGetProgramInfo",
        (size, out, sizeOut) -> CL.clGetProgramInfo(unwrap(program), query, size, out, sizeOut));
  }

  @Override
  public Handle clCreateKernel(Handle program, String name) {
    return create("clCreateKernel", status -> CL.clCreateKernel(unwrap(program), name, status));
  }

  @Override
  public byte[] clGetKernelInfo(Handle kernel, int query) {
    return answer(
        "clGetKernelInfo",
        (size, out, sizeOut) -> CL.clGetKernelInfo(unwrap(kernel), query, size, out, sizeOut));
  }

  @Override
  public byte[] clGetKernelArgInfo(Handle kernel, int index, int query) {
    return answer(
        "clGetKernelArgInfo",
        (size, out, sizeOut) ->
            CL.clGetKernelArgInfo(unwrap(kernel), index, query, size, out, sizeOut));
  }

  @Override
  public byte[] clGetKernelWorkGroupInfo(Handle kernel, Handle device, int query) {
    return answer(
        "clGetKernelWorkGroupInfo",
        (size, out, sizeOut) ->
            CL.clGetKernelWorkGroupInfo(unwrap(kernel), unwrap(device), query, size, out, sizeOut));
  }

  @Override
  public void clSetKernelArg(Handle kernel, int index, Argument argument) {
    Pointer value =
        switch (argument) {
          case Argument.DeviceBuffer(Handle handle) -> Pointer.to(Wrapped.<cl_mem>unwrap(handle));
          case Argument.ByValue(byte[] bytes) -> Pointer.to(bytes);
          case Argument.Local _ -> null;
        };
    check("clSetKernelArg", CL.clSetKernelArg(unwrap(kernel), index, argument.size(), value));
  }

  @Override
  public Handle clEnqueueNDRangeKernel(Handle queue, Handle kernel, Grid grid) {
    cl_event event = new cl_event();
    long[] offset = grid.offsets().orElse(null);
    long[] global = grid.globalSizes();
    long[] local = grid.localSizes();
    check(
        "clEnqueueNDRangeKernel",
        CL.clEnqueueNDRangeKernel(
            unwrap(queue), unwrap(kernel), global.length, offset, global, local, 0, null, event));
    return new Wrapped(event);
  }

  @Override
  public void clFlush(Handle queue) {
    check("clFlush", CL.clFlush(unwrap(queue)));
  }

  @Override
  public void clFinish(Handle queue) {
    check("clFinish", CL.clFinish(unwrap(queue)));
  }

  @Override
  public void clWaitForEvents(Handle event) {
    check("clWaitForEvents", CL.clWaitForEvents(1, new cl_event[] {unwrap(event)}));
  }

  @Override
  public long clGetEventProfilingInfo(Handle event, int query) {
    long[] nanos = new long[1];
    check(
        "clGetEventProfilingInfo",
        CL.clGetEventProfilingInfo(unwrap(event), query, Long.BYTES, Pointer.to(nanos), null));
    return nanos[0];
  }

  @Override
  public void release(Resource kind, Handle object) {
    int status =
        switch (kind) {
          case CONTEXT -> CL.clReleaseContext(unwrap(object));
          case QUEUE -> CL.clReleaseCommandQueue(unwrap(object));
          case BUFFER -> CL.clReleaseMemObject(unwrap(object));
          case PROGRAM -> CL.clReleaseProgram(unwrap(object));
          case KERNEL -> CL.clReleaseKernel(unwrap(object));
          case EVENT -> CL.clReleaseEvent(unwrap(object));
        };
    check(kind.releaseCall, status);
  }

  private static Handle create(String call, Function<int[], @Nullable Object> creator) {
    int[] status = new int[1];
    Object made = creator.apply(status);
    check(call, status[0]);
    return new Wrapped(requireNonNull(made));
  }

  private static <T> List<Handle> handles(String call, T[] out, ToIntFunction<T[]> writer) {
    if (out.length > 0) {
      check(call, writer.applyAsInt(out));
    }
    return Stream.of(out).<Handle>map(Wrapped::new).toList();
  }

  private static byte[] answer(String call, Query query) {
    long[] size = new long[1];
    check(call, query.ask(0, null, size));
    byte[] bytes = new byte[Math.toIntExact(size[0])];
    check(call, query.ask(bytes.length, Pointer.to(bytes), null));
    return bytes;
  }
}
