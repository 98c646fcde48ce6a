// Hides what CUDA and OpenCL spell differently, so that every other file compiles as either language.
//
// Ahead of the first file, the host defines GROUP_SIZE, LANES_PER_THREAD and the `defines` of the shape that it chose
// in pack.json, such as SHAPE_CPU or LOAD_FLAVOUR.
//
// The host builds OpenCL C as version 1.2, 2.0 or 3.0. From 2.0 on, a plain pointer is generic, but an array parameter
// is still private. So a pointer to a struct must be declared PRIVATE if an array in that struct is passed on.
#pragma once

#ifdef __CUDACC__

typedef unsigned int u32;
typedef unsigned long long u64;
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE)
// Marks a kernel that needs many registers. Otherwise the assembler would spill some, to fit more groups on the device.
#define LARGE_KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE, 1)
#define INLINE __device__ __forceinline__
#define NOINLINE static __device__ __noinline__
#define GLOBAL
#define PRIVATE
#define CONSTANT __constant__ const
#define GROUP_ID blockIdx.x
#define LOCAL_ID threadIdx.x
// Loads memory that the kernel never writes.
#define READ_ONLY(address) __ldg(address)
#define ATOMIC_ADD atomicAdd
#define ASM asm

#else

typedef uint u32;
typedef ulong u64;
// Only Intel's runtime for CPUs has this extension.
#ifdef cl_intel_vec_len_hint
#define INTEL_CPU_RUNTIME
#endif
// Intel's runtime vectorizes a kernel across its threads, unless the kernel has a vec_type_hint. The CPU shape's groups
// have one thread, so vectorizing them gains nothing, and can take minutes to compile. Never give the hint to a kernel
// that uses sub-groups: the runtime then compiles it wrongly.
#if defined(INTEL_CPU_RUNTIME) && defined(SHAPE_CPU)
#define ALREADY_VECTORIZED __attribute__((vec_type_hint(uint16)))
#else
#define ALREADY_VECTORIZED
#endif
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) ALREADY_VECTORIZED
#define LARGE_KERNEL KERNEL
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define GLOBAL __global
#define PRIVATE __private
#define CONSTANT __constant
#define GROUP_ID ((u32)get_group_id(0))
#define LOCAL_ID ((u32)get_local_id(0))
#define READ_ONLY(address) (*(address))
#define ATOMIC_ADD atomic_add
#define ASM __asm__

#endif

// These stand before a loop. An array stays in registers only if every loop that indexes it is unrolled.
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

// Loops that count i from 0 to count - 1. UNROLLED is always unrolled, and ROLLED never.
#define UNROLLED(i, count) \
  UNROLL \
  for (u32 i = 0; i < (count); i++)
#define ROLLED(i, count) \
  NO_UNROLL \
  for (u32 i = 0; i < (count); i++)

// EACH is the loop over a thread's nonces or items. A GPU unrolls it, to keep their state in registers. A CPU runs it
// as written: if the compiler vectorized it, it would use gather instructions, which are slower.
#ifdef SHAPE_CPU
#define EACH(i, count) _Pragma("clang loop vectorize(disable) unroll(disable)") for (u32 i = 0; i < (count); i++)
#else
#define EACH UNROLLED
#endif
