"""Whole kernels against the same source compiled for the host."""
import ctypes
import hashlib
import os
import random

from ctypes import c_size_t, c_uint64, c_void_p
from harness import case, compile_source, cuda, download, get, kernel, launch, load, same, start, upload, words

NAMES = """sha3 chacha sha2_like blake_like dependent_loads random_program warp_operations reduction
    atomics calls mixed_widths""".split()
BLOCKS, THREADS = 3, 128
OUTPUT_BYTES = 64 * BLOCKS * THREADS


class Job(ctypes.Structure):
    _fields_ = [("tag", ctypes.c_uint8), ("seed", ctypes.c_uint64), ("words", ctypes.c_uint32 * 5),
                ("rounds", ctypes.c_uint16)]


def mismatches(*options, form="CUBIN"):
    start()
    with open(os.path.join(os.path.dirname(__file__), "kernels.cu")) as file:
        module = load(file.read(), *options, form=form)
    host = ctypes.CDLL(os.environ["SELFTEST_REFERENCE"])
    data, job = random.Random(1).randbytes(4 * 65536), Job(201, 0x9E3779B97F4A7C15, (1, 22, 333, 4444, 55555), 20)
    source, wrong = upload(data), []
    for name in NAMES:
        expected, target = ctypes.create_string_buffer(OUTPUT_BYTES), upload(bytes(OUTPUT_BYTES))
        host.run_grid(getattr(host, name), BLOCKS, THREADS, data, expected, ctypes.byref(job))
        launch(get(cuda.cuModuleGetFunction, module, name.encode()), BLOCKS, THREADS, source, target, job, shared=4 * THREADS)
        assert any(expected.raw), f"the reference for {name} wrote nothing"
        if name == "sha3":
            same(expected.raw[:64], hashlib.sha3_512(data[:64]).digest(), "reference SHA3-512")
        if download(target, OUTPUT_BYTES) != expected.raw:
            wrong.append(name)
    return wrong


@case("", "--nvrtc 13.0", "--nvrtc 13.0 --sm 120", "--sm 120", "--driver 12.4 --sm 86")
def kernels_from_cubin():
    same(mismatches(), [], "kernels that differ")


@case("--jobs 1")
def kernels_from_ptx():
    same(mismatches("-lineinfo", form="PTX"), [], "kernels that differ")


@case("", "--nvrtc 13.0")
def kernels_unoptimised():
    same(mismatches("-G", form="PTX"), [], "kernels that differ")


@case("--flip-bit 1 --flip-min-kib 256")
def comparison_notices_wrong_results():
    assert "dependent_loads" in mismatches()


@case()
def early_exit_and_divergence():
    start()
    p = upload(bytes(4 * 200))
    launch(kernel("""if (i >= 40) return;
        __syncthreads();
        p[i] = __ballot_sync(~0u, 1);
        if (i % 3 == 0) p[40 + i] = __activemask();
        p[80 + i] = __match_any_sync(~0u, i / 4);
        p[120 + i] = __reduce_add_sync(~0u, i);
        p[160 + i] = __reduce_min_sync(~0u, 5 - (int)i);"""), 1, 70, p, 0)
    result = words(p, 200)
    same([result[i] for i in (0, 39, 43, 73, 85, 120, 159, 160)],
         [0xFFFFFFFF, 0xFF, 0x49249249, 0x92, 0xF0, 496, 284, 2**32 - 26])


@case()
def three_dimensions_and_packed_arguments():
    start()
    p = upload(bytes(4 * 720))
    function = kernel("""unsigned b = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        unsigned at = ((b * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + i; p[at] += at + n;""")
    buffer, size = (c_uint64 * 2)(p, 7), c_size_t(12)
    extra = (c_void_p * 5)(1, ctypes.addressof(buffer), 2, ctypes.addressof(size), 0)
    cuda.cuLaunchKernel(function, 2, 3, 4, 5, 3, 2, 0, 0, None, extra)
    same(words(p, 720), list(range(7, 727)))


@case()
def module_variables():
    start()
    image = compile_source('__constant__ int c[2] = {5, 6}; __device__ int g; extern "C" __global__ void k() { g += c[0] * c[1]; }')
    first, second = (get(cuda.cuModuleLoadData, image) for _ in range(2))
    cuda.cuMemcpyHtoD_v2(get(cuda.cuModuleGetGlobal_v2, None, first, b"c"), b"\2\0\0\0", 4)
    for module, expected in ((first, 12), (second, 30)):
        launch(get(cuda.cuModuleGetFunction, module, b"k"), 1, 1)
        same(words(get(cuda.cuModuleGetGlobal_v2, None, module, b"g"), 1), [expected])


@case(says="-7 00ff 1099511627776 2.5 text 100%")
def device_printf():
    start()
    launch(kernel('printf("%d %04x %llu %.1f %s 100%%\\n", -n, 255, 1ull << 40, 2.5, "text");'), 1, 1, 0, 7)
    cuda.cuCtxSynchronize()
