// The example's first stage in three dimensions, through memory that is sized at launch.

#include "common.h"

#ifdef __CUDACC__
template <int ROWS> __global__ void gather(u32 *scratch, const u32 *table, Header header, u64 first_nonce) {
  extern __shared__ u32 stage[];
  u32 word = threadIdx.x * ROWS + threadIdx.y, job = blockIdx.z * blockDim.z + threadIdx.z, mate = threadIdx.z;
#define BARRIER __syncthreads()
#else
KERNEL void gather(GLOBAL u32 *scratch, GLOBAL const u32 *table, Header header, u64 first_nonce, __local u32 *stage) {
  u32 word = get_global_id(0) * 4 + get_global_id(1) - 7, job = get_global_id(2), mate = get_local_id(2);
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#endif
  stage[FAR + mate * WORDS + (word ^ 1)] = table[place_of(header, first_nonce + job, word ^ 1, TABLE_WORDS)];
  BARRIER;
  scratch[job * WORDS + word] = stage[FAR + mate * WORDS + word];
}
