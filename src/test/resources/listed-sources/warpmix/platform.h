// What CUDA and OpenCL spell differently. The other files compile as either language.
// The host defines GROUP_SIZE, LANES_PER_THREAD and the defines of the shape it chose in pack.json.

#ifdef __CUDACC__

typedef unsigned int u32;
typedef unsigned long long u64;
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE)
// Left to itself, the assembler would spill a kernel with many registers to fit more groups.
#define LARGE_KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE, 1)
#define INLINE __device__ __forceinline__
#define NOINLINE static __device__ __noinline__
#define GLOBAL
#define GROUP_ID blockIdx.x
#define LOCAL_ID threadIdx.x
#define READ_ONLY(address) __ldg(address)
#define ASM asm

#else

typedef uint u32;
typedef ulong u64;
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define LARGE_KERNEL KERNEL
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define GLOBAL __global
#define GROUP_ID ((u32)get_group_id(0))
#define LOCAL_ID ((u32)get_local_id(0))
#define READ_ONLY(address) (*(address))
#define ASM __asm__

#endif

#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

// A read that takes no line of the first-level cache, which a random read would never use again.
INLINE u32 read_past_l1(GLOBAL const u32 *address) {
#if defined(__CUDACC__) || defined(SHAPE_NVIDIA)
  u32 word;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  ASM("ld.global.nc.L1::no_allocate.u32 %0, [%1];" : "=r"(word) : "l"(address));
#else
  ASM("ld.global.cg.u32 %0, [%1];" : "=r"(word) : "l"(address));
#endif
  return word;
#elif defined(SHAPE_AMD)
  return __builtin_nontemporal_load(address);
#else
  return *address;
#endif
}

// On a GPU, flavour 0 is the read-only path, 1 bypasses the first-level cache, and 2 is a plain load.
#define READ_AS(flavour, word) (flavour == 0 ? READ_ONLY(word) : flavour == 1 ? read_past_l1(word) : *(word))

// OpenCL's own prefetch() does nothing on PoCL. Flavour 0 fetches into the second-level cache, which can wait for
// more lines at once than the first; 1 fetches into the first; 2 asks that the outer caches not keep the line.
#define PREFETCH_AS(flavour, word) __builtin_prefetch((const void *)(size_t)(word), 0, flavour == 0 ? 2 : flavour == 1 ? 3 : 0)

// A CPU's streaming store goes past the caches, and saves reading the line that it overwrites.
#define STORE_AS(streaming, value, address) (streaming ? __builtin_nontemporal_store(value, address) : (void)(*(address) = (value)))
