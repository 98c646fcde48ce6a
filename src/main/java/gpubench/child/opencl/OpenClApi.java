package gpubench.child.opencl;

import gpubench.device.Argument;
import gpubench.device.Grid;
import gpubench.device.Handle;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * OpenCL 1.2, one method for each C call or pair of size and content calls. A failure throws
 * through {@link OpenClStatus}.
 */
public interface OpenClApi {
  /** The kinds of object, each with the C call that releases it. */
  enum Resource {
    CONTEXT("clReleaseContext"),
    QUEUE("clReleaseCommandQueue"),
    BUFFER("clReleaseMemObject"),
    PROGRAM("clReleaseProgram"),
    KERNEL("clReleaseKernel"),
    EVENT("clReleaseEvent");

    public final String releaseCall;

    Resource(String releaseCall) {
      this.releaseCall = releaseCall;
    }
  }

  String path();

  List<Handle> clGetPlatformIDs();

  /** Returns the devices of every type. */
  List<Handle> clGetDeviceIDs(Handle platform);

  byte[] clGetDeviceInfo(Handle device, int query);

  Handle clCreateContext(Handle device);

  Handle clCreateCommandQueue(Handle context, Handle device, long properties);

  /** {@code hostAddress} is 0 unless the flags ask for the host's memory. */
  Handle clCreateBuffer(Handle context, long flags, long bytes, long hostAddress);

  void clEnqueueFillBuffer(Handle queue, Handle buffer, int word, long offset, long bytes);

  void clEnqueueCopyBuffer(
      Handle queue, Handle source, Handle target, long offset, long targetOffset, long bytes);

  /** Blocks. */
  void clEnqueueReadBuffer(Handle queue, Handle buffer, long offset, MemorySegment target);

  /** Blocks. */
  void clEnqueueWriteBuffer(Handle queue, Handle buffer, long offset, MemorySegment source);

  Handle clCreateProgramWithSource(Handle context, String source);

  /** Returns the status, because a failure has a log to read. */
  int clBuildProgram(Handle program, Handle device, String options);

  byte[] clGetProgramBuildInfo(Handle program, Handle device, int query);

  /** The binary of a program that was built for one device. */
  byte[] clGetProgramInfoBinary(Handle program);

  byte[] clGetProgramInfo(Handle program, int query);

  Handle clCreateKernel(Handle program, String name);

  byte[] clGetKernelInfo(Handle kernel, int query);

  byte[] clGetKernelArgInfo(Handle kernel, int index, int query);

  byte[] clGetKernelWorkGroupInfo(Handle kernel, Handle device, int query);

  void clSetKernelArg(Handle kernel, int index, Argument argument);

  /** Returns the launch's event. */
  Handle clEnqueueNDRangeKernel(Handle queue, Handle kernel, Grid grid);

  void clFlush(Handle queue);

  void clFinish(Handle queue);

  void clWaitForEvents(Handle event);

  long clGetEventProfilingInfo(Handle event, int query);

  void release(Resource kind, Handle object);
}
