"""Mistakes that the driver must refuse, and the fault options."""
import ctypes
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from ctypes import byref, c_uint64, c_void_p
from harness import case, compile_source, cuda, download, get, kernel, launch, same, start, upload, words

INVALID_VALUE, OUT_OF_MEMORY, NOT_INITIALIZED, NO_DEVICE, INVALID_DEVICE = 1, 2, 3, 100, 101
INVALID_IMAGE, INVALID_CONTEXT, NO_BINARY, INVALID_PTX, PTX_VERSION = 200, 201, 209, 218, 222
INVALID_HANDLE, NOT_FOUND, NOT_READY, ILLEGAL_ADDRESS, OUT_OF_RESOURCES = 400, 500, 600, 700, 701
DESTROYED, ASSERT, ILLEGAL_INSTRUCTION, MISALIGNED, LAUNCH_FAILED, NOT_SUPPORTED = 709, 710, 715, 716, 719, 801
ANY = byref(c_uint64())


@case(says="look up cuMemAlloc_v2")
def contexts():
    cuda.cuDeviceGetCount(ANY, expect=NOT_INITIALIZED)
    cuda.cuInit(0)
    cuda.cuDeviceGet(ANY, 1, expect=INVALID_DEVICE)
    context = get(cuda.cuDevicePrimaryCtxRetain, 0)
    cuda.cuMemAlloc_v2(ANY, 4, expect=INVALID_CONTEXT)
    cuda.cuCtxSetCurrent(context)
    cuda.cuMemAlloc(ANY, 4, expect=INVALID_CONTEXT)
    cuda.cuGraphCreate(ANY, 0, expect=NOT_SUPPORTED)
    seen = []
    other = threading.Thread(target=lambda: seen.append(cuda.cuMemAlloc_v2(ANY, 4, expect=None)))
    other.start()
    other.join()
    same(seen, [INVALID_CONTEXT])
    function, stream = kernel(""), get(cuda.cuStreamCreate, 0)
    second = get(cuda.cuCtxCreate_v2, 0, 0)
    launch(function, 1, 1, 0, 0, expect=INVALID_HANDLE)
    cuda.cuCtxDestroy_v2(second)
    same(get(cuda.cuCtxGetCurrent), context)
    cuda.cuDevicePrimaryCtxRelease(0)
    cuda.cuMemAlloc_v2(ANY, 4, expect=DESTROYED)
    cuda.cuStreamSynchronize(stream, expect=INVALID_HANDLE)
    name = ctypes.c_char_p()
    cuda.cuGetErrorName(ILLEGAL_ADDRESS, byref(name))
    same(name.value, b"CUDA_ERROR_ILLEGAL_ADDRESS")


@case("--memory-mib 4")
def memory():
    start()
    p = get(cuda.cuMemAlloc_v2, 1 << 20)
    assert len(set(words(p, 64))) > 60, "fresh memory should hold junk"
    same(get(cuda.cuMemGetInfo_v2, ANY), 3 << 20)
    cuda.cuMemAlloc_v2(ANY, (3 << 20) + 1, expect=OUT_OF_MEMORY)
    cuda.cuMemAlloc_v2(ANY, 0, expect=INVALID_VALUE)
    cuda.cuMemsetD32_v2(p, 0x01020304, 4)
    cuda.cuMemsetD8_v2(p + 4, 9, 2)
    cuda.cuMemcpyDtoD_v2(p + 8, p + 4, 4)
    same(words(p, 4), [0x01020304, 0x01020909, 0x01020909, 0x01020304])
    cuda.cuMemsetD32_v2(p + 4, 0, 1 << 18, expect=INVALID_VALUE)
    cuda.cuMemcpyHtoD_v2(p + (1 << 20) - 3, b"1234", 4, expect=INVALID_VALUE)
    cuda.cuMemcpyDtoH_v2(p, ANY, 4, expect=INVALID_VALUE)
    cuda.cuMemFree_v2(p + 4, expect=INVALID_VALUE)
    cuda.cuMemFree_v2(p)
    cuda.cuMemFree_v2(p, expect=INVALID_VALUE)
    reader = "from harness import *; start(); p = upload(b'x'); print(end='ready', flush=True); ctypes.string_at(p, 1)"
    done = subprocess.run(["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", sys.executable, "-Bc", reader],
                          cwd=os.path.dirname(__file__), capture_output=True)
    same((done.stdout, done.returncode < 0), (b"ready", True), "the host dereferencing a device pointer")


@case()
def asynchronous_copies():
    start()
    stream, first, last = get(cuda.cuStreamCreate, 1), get(cuda.cuEventCreate, 0), get(cuda.cuEventCreate, 0)
    host, p, q, function = get(cuda.cuMemAllocHost_v2, 4), upload(bytes(4)), upload(bytes(4)), kernel("*p += n;")
    value = ctypes.c_uint32.from_address(host)
    value.value = 0
    cuda.cuEventElapsedTime(ANY, first, last, expect=INVALID_HANDLE)
    cuda.cuEventRecord(first, stream)
    launch(function, 1, 1, p, 42, stream=stream)
    cuda.cuMemcpyDtoHAsync_v2(host, p, 4, stream)
    cuda.cuEventRecord(last, stream)
    time.sleep(0.3)
    same(value.value, 0, "pinned memory before waiting")
    cuda.cuEventSynchronize(last)
    same(value.value, 42, "pinned memory after waiting")
    assert get(cuda.cuEventElapsedTime, first, last, kind=ctypes.c_float) > 0
    launch(function, 1, 1, host, 1, stream=stream)
    cuda.cuStreamSynchronize(stream)
    same(value.value, 43, "pinned memory written by a kernel")
    launch(function, 1, 1, p, 8, stream=stream)
    cuda.cuMemcpyDtoHAsync_v2(host, p, 4, stream)
    cuda.cuMemcpyHtoDAsync_v2(q, host, 4, stream)
    cuda.cuStreamSynchronize(stream)
    same(words(q, 1), [50], "a round trip through pinned memory")


@case("--hang-launch 1")
def default_stream_ignores_non_blocking_streams():
    start()
    p = upload(bytes(4))
    launch(kernel("*p = 1;"), 1, 1, p, 0, stream=get(cuda.cuStreamCreate, 1))
    cuda.cuStreamSynchronize(0)
    same(words(p, 1), [0])


@case()
def launch_limits():
    start()
    function, bounded = kernel(""), kernel("", "__launch_bounds__(128)")
    for blocks, threads in ((1, 1025), (0, 1), (1, 0), (2**31, 1)):
        launch(function, blocks, threads, 0, 0, expect=INVALID_VALUE)
    launch(bounded, 1, 256, 0, 0, expect=INVALID_VALUE)
    same(get(cuda.cuFuncGetAttribute, 0, bounded), 128)
    launch(function, 1, 1024, 0, 0, shared=49153, expect=INVALID_VALUE)
    cuda.cuFuncSetAttribute(function, 8, 100000)
    launch(function, 1, 1024, 0, 0, shared=100000)
    same(get(cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor, function, 256, 0), 8)
    same(get(cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor, function, 256, 100000), 2)
    cuda.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, (c_void_p * 2)(upload(b"x"), 5), None, expect=INVALID_VALUE)
    if os.environ["CUDA_SIM_PTXAS"]:
        hungry = kernel("""unsigned x[100]; _Pragma("unroll") for (int j = 0; j < 100; j++) x[j] = p[j];
            while (n--) _Pragma("unroll") for (int j = 0; j < 100; j++) x[j] *= x[(j + 37) % 100] + 1;
            p[i] = x[0];""")
        launch(hungry, 1, 1024, 0, 0, expect=OUT_OF_RESOURCES)
    cuda.cuCtxSynchronize()


def kernel_fault(name, body, error, says, before=""):
    def run():
        start()
        launch(kernel(body, before=before), 2, 64, upload(bytes(256)), 1)
        cuda.cuCtxSynchronize(expect=error)
        cuda.cuMemAlloc_v2(ANY, 4, expect=error)
    run.__name__ = name
    case(says=says)(run)


kernel_fault("global_overrun", "p[i + n] = 1;", ILLEGAL_ADDRESS, "offset 256 of an allocation of 256 bytes")
kernel_fault("global_underrun", "p[0] = p[-n];", ILLEGAL_ADDRESS, "offset -4")
kernel_fault("truncated_pointer", "*(int *)(size_t)(unsigned)(size_t)p = 1;", ILLEGAL_ADDRESS, "out-of-range")
kernel_fault("misaligned_vector", "*(uint4 *)(p + n) = make_uint4(i, i, i, i);", MISALIGNED, "16-byte")
kernel_fault("shared_overrun", "extern __shared__ int s[]; s[i] = n; __syncthreads(); *p = s[n];", ILLEGAL_ADDRESS, "at shared")
kernel_fault("constant_overrun", "p[i] = c[i + n];", ILLEGAL_ADDRESS, "at constant", "__constant__ int c[64];")
kernel_fault("lane_outside_mask", "p[i] = __shfl_sync(0xffff, i, 0);", ILLEGAL_INSTRUCTION, "not in its own mask")
kernel_fault("deadlock", "if (i & n) __syncthreads(); else p[i] = __shfl_sync(~0u, i, 0);", LAUNCH_FAILED, "deadlock")
kernel_fault("failed_assertion", "assert(n == 2);", ASSERT, "n == 2")
kernel_fault("endless_recursion", "*p = f(p, n);", ILLEGAL_ADDRESS, "call stack",
             "__device__ __noinline__ int f(unsigned *p, int n) { return n ? f(p, n + 1) ^ f(p, p[n & 7]) : 1; }")


@case()
def use_after_free():
    start()
    p = upload(bytes(4))
    cuda.cuMemFree_v2(p)
    upload(bytes(4))
    launch(kernel("*p = 1;"), 1, 1, p, 0)
    cuda.cuCtxSynchronize(expect=ILLEGAL_ADDRESS)


@case(says="instruction 'sin.approx.f32'")
def images():
    start()
    source = 'extern "C" __global__ void k(float *p) { *p = %s; }'
    cubin, ptx = compile_source(source % 1), compile_source(source % 1, form="PTX")
    for image, error in ((compile_source(source % 1, sm=80), NO_BINARY), (compile_source(source % 1, sm=120), NO_BINARY),
                         (compile_source(source % 1, form="PTX", sm=120), INVALID_PTX), (b"nonsense", INVALID_IMAGE),
                         (cubin[:200] + b"\xff" * 8 + cubin[208:], INVALID_IMAGE), (ptx[:-12], INVALID_PTX),
                         (compile_source(source % "__sinf(*p)"), NOT_SUPPORTED),
                         (compile_source(source % 1, form="PTX", sm=75), 0)):
        cuda.cuModuleLoadData(ANY, image, expect=error)
    cuda.cuModuleGetFunction(ANY, get(cuda.cuModuleLoadData, cubin), b"other", expect=NOT_FOUND)


@case("--driver 12.4", "--driver 12.8 --nvrtc 13.0")
def old_driver():
    start()
    cuda.cuModuleLoadData(ANY, compile_source("__global__ void k() {}", form="PTX"), expect=PTX_VERSION)
    same(hasattr(cuda, "cuEventElapsedTime_v2"), get(cuda.cuDriverGetVersion) >= 12080)


@case("--no-device")
def no_device():
    cuda.cuInit(0, expect=NO_DEVICE)


@case("--init-error 803")
def init_error():
    cuda.cuInit(0, expect=803)
    cuda.cuDeviceGetCount(ANY, expect=NOT_INITIALIZED)


@case("--fail-launch 2")
def failing_launch():
    start()
    function = kernel("")
    for error in (0, LAUNCH_FAILED):
        launch(function, 1, 1, 0, 0)
        cuda.cuCtxSynchronize(expect=error)
    launch(function, 1, 1, 0, 0, expect=LAUNCH_FAILED)


@case("--hang-launch 1")
def hanging_launch():
    start()
    launch(kernel(""), 1, 1, 0, 0)
    time.sleep(0.5)
    cuda.cuStreamQuery(0, expect=NOT_READY)


@case("--flip-bit 2")
def failing_memory():
    start()
    function, large, small = kernel(""), upload(bytes(1 << 20)), upload(bytes(1 << 16))
    for damaged in (0, 1024, 1024):
        cuda.cuMemsetD8_v2(large, 0, 1 << 20)
        launch(function, 1, 1, 0, 0)
        same((1 << 20) - download(large, 1 << 20).count(0), damaged, "damaged bytes")
    same(download(small, 1 << 16), bytes(1 << 16))


@case("--flip-bit --flip-one-word")
def one_failing_word():
    start()
    large = upload(bytes(1 << 20))
    launch(kernel(""), 1, 1, 0, 0)
    same((1 << 20) - download(large, 1 << 20).count(0), 4, "damaged bytes")


@case()
def cubin_from_nvcc():
    start()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cu").write_text('extern "C" __global__ void k(unsigned *p, int n) { p[threadIdx.x] = n + threadIdx.x; }')
        subprocess.run(["nvcc", "-cubin", "-arch=sm_90", "-o", "out.bin", "k.cu"], cwd=folder, check=True)
        module = get(cuda.cuModuleLoadData, Path(folder, "out.bin").read_bytes())
    address = upload(bytes(8))
    launch(get(cuda.cuModuleGetFunction, module, b"k"), 1, 2, address, 7)
    same(words(address, 2), [7, 8])


@case("--leaks", says="leak: 12345 bytes of device memory")
def leak_report():
    start()
    upload(bytes(12345))
