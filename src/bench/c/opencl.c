/* The C host on OpenCL. Its lane arguments are the device's name and the build options. */
#include <string.h>
#include <sys/mman.h>

#include "host.h"

int clGetPlatformIDs(u32, void **, u32 *);
int clGetDeviceIDs(void *, u64, u32, void **, u32 *);
int clGetDeviceInfo(void *, u32, size_t, void *, size_t *);
void *clCreateContext(void *, u32, void **, void *, void *, int *);
void *clCreateCommandQueue(void *, void *, u64, int *);
void *clCreateProgramWithSource(void *, u32, const char **, size_t *, int *);
int clBuildProgram(void *, u32, void **, const char *, void *, void *);
void *clCreateKernel(void *, const char *, int *);
void *clCreateBuffer(void *, u64, size_t, void *, int *);
int clSetKernelArg(void *, u32, size_t, const void *);
int clEnqueueNDRangeKernel(void *, void *, u32, size_t *, size_t *, size_t *, u32, void *, void *);
int clEnqueueReadBuffer(void *, void *, u32, size_t, size_t, void *, u32, void *, void *);
int clFinish(void *);

enum { DEVICE_TYPE = 0x1000, DEVICE_NAME = 0x102B, TYPE_CPU = 2, READ_WRITE = 1, USE_HOST_PTR = 8, HUGE_PAGE = 2 << 20 };
static void *device, *context, *queue;
static const char *flags;
static u64 type;
static int status;

static void open_device(char **arguments) {
  void *platforms[16], *candidate;
  u32 count;
  char name[256];
  CHECK(clGetPlatformIDs(16, platforms, &count));
  for (u32 i = 0; i < count && !device; i++)
    if (!clGetDeviceIDs(platforms[i], 0xffffffff, 1, &candidate, NULL) &&
        !clGetDeviceInfo(candidate, DEVICE_NAME, sizeof name, name, NULL) && strstr(arguments[0], name))
      device = candidate;
  CHECK(clGetDeviceInfo(device, DEVICE_TYPE, sizeof type, &type, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status), CHECK(status);
  queue = clCreateCommandQueue(context, device, 0, &status), CHECK(status);
  flags = arguments[1];
}

static void *compile(const char *source) {
  void *program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  CHECK(clBuildProgram(program, 1, &device, flags, NULL, NULL));
  return program;
}

static void *find_kernel(void *program, const char *name) {
  void *kernel = clCreateKernel(program, name, &status);
  CHECK(status);
  return kernel;
}

/* A CPU device gets huge pages, as it does from gpubench. */
static u64 allocate(size_t bytes) {
  void *host = type == TYPE_CPU ? aligned_alloc(HUGE_PAGE, (bytes + HUGE_PAGE - 1) & -(size_t)HUGE_PAGE) : NULL;
  if (host) madvise(host, bytes, MADV_HUGEPAGE);
  void *buffer = clCreateBuffer(context, READ_WRITE | (host ? USE_HOST_PTR : 0), bytes, host, &status);
  CHECK(status);
  return (u64)buffer;
}

static void launch(void *kernel, u32 groups, u32 group_size, const Argument *arguments, int count) {
  size_t local = group_size, global = local * groups;
  for (int i = 0; i < count; i++) CHECK(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
}

static void finish(void) { CHECK(clFinish(queue)); }

static u64 read_first(u64 buffer) {
  u64 hash;
  CHECK(clEnqueueReadBuffer(queue, (void *)buffer, 1, 0, sizeof hash, &hash, 0, NULL, NULL));
  return hash;
}
