// What CUDA and OpenCL spell differently. The other files compile as either language.
// The host defines GROUP_SIZE, LANES_PER_THREAD and the defines of the shape it chose in pack.json.

#ifdef __CUDACC__

typedef unsigned int u32;
typedef unsigned long long u64;
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE)
#define INLINE __device__ __forceinline__
#define NOINLINE static __device__ __noinline__
#define GLOBAL
#define GROUP_ID blockIdx.x
#define LOCAL_ID threadIdx.x

#else

typedef uint u32;
typedef ulong u64;
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define GLOBAL __global
#define GROUP_ID ((u32)get_group_id(0))
#define LOCAL_ID ((u32)get_local_id(0))

#endif

#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

// A thread runs VECTORS vectors of WIDTH lanes each. lanes-gpu.h or lanes-cpu.h defines WIDTH and `lanes`,
// the type that holds one word for each lane of a vector.
#define VECTORS (LANES_PER_THREAD / WIDTH)
#define EACH_VECTOR(v) for (u32 v = 0; v < VECTORS; v++)

// The number, within the launch, of vector v's first lane.
#define LANE_NUMBER(v) ((GROUP_ID * GROUP_SIZE + THREAD_IN_GROUP) * LANES_PER_THREAD + (v) * WIDTH)
