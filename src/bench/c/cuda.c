/* The C host on CUDA. Its lane arguments are the card's number, NVRTC's target option and the L2 fetch size or 0. */
#include "host.h"

int cuInit(u32);
int cuDeviceGet(int *, int);
int cuDevicePrimaryCtxRetain(void **, int);
int cuCtxSetCurrent(void *);
int cuCtxSetLimit(int, size_t);
int cuCtxSynchronize(void);
int cuModuleLoadData(void **, const void *);
int cuModuleGetFunction(void **, void *, const char *);
int cuMemAlloc_v2(u64 *, size_t);
int cuMemcpyDtoH_v2(void *, u64, size_t);
int cuLaunchKernel(void *, u32, u32, u32, u32, u32, u32, u32, void *, const void **, void **);
int nvrtcCreateProgram(void **, const char *, const char *, int, void *, void *);
int nvrtcCompileProgram(void *, int, const char **);
int nvrtcGetCUBINSize(void *, size_t *);
int nvrtcGetCUBIN(void *, char *);

enum { MAX_L2_FETCH_GRANULARITY = 5 };
static const char *target;

static void open_device(char **arguments) {
  int device;
  void *context;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, atoi(arguments[0])));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));
  target = arguments[1];
  if (atoi(arguments[2])) CHECK(cuCtxSetLimit(MAX_L2_FETCH_GRANULARITY, atoi(arguments[2])));
}

static void *compile(const char *source) {
  void *program, *module;
  size_t size;
  CHECK(nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL));
  CHECK(nvrtcCompileProgram(program, 1, &target));
  CHECK(nvrtcGetCUBINSize(program, &size));
  char *cubin = malloc(size);
  CHECK(nvrtcGetCUBIN(program, cubin));
  CHECK(cuModuleLoadData(&module, cubin));
  return module;
}

static void *find_kernel(void *program, const char *name) {
  void *kernel;
  CHECK(cuModuleGetFunction(&kernel, program, name));
  return kernel;
}

static u64 allocate(size_t bytes) {
  u64 buffer;
  CHECK(cuMemAlloc_v2(&buffer, bytes));
  return buffer;
}

static void launch(void *kernel, u32 groups, u32 group_size, const Argument *arguments, int count) {
  const void *values[count];
  for (int i = 0; i < count; i++) values[i] = arguments[i].value;
  CHECK(cuLaunchKernel(kernel, groups, 1, 1, group_size, 1, 1, 0, NULL, values, NULL));
}

static void finish(void) { CHECK(cuCtxSynchronize()); }

static u64 read_first(u64 buffer) {
  u64 hash;
  CHECK(cuMemcpyDtoH_v2(&hash, buffer, sizeof hash));
  return hash;
}
