// In the manner of CUDA miners: C++ names, the job in __constant__ symbols, and one struct for the results.

typedef unsigned long long u64;
#define FUNCTION __device__
#define GLOBAL
#include "walk.h"

namespace miner {

struct Results {
  unsigned count;
  unsigned thread[CAPACITY];
};

__constant__ u64 *table;
__constant__ unsigned words;
__constant__ u64 header, target;

__global__ void build(unsigned first) {
  unsigned index = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (index < words) table[index] = table_word(index);
}

__global__ void search(Results *results, unsigned first_nonce) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (walk(table, words, header, first_nonce + thread) > target) return;
  unsigned slot = atomicAdd(&results->count, 1);
  if (slot < CAPACITY) results->thread[slot] = thread;
}

}  // namespace miner
