// In the manner of OpenCL miners: the nonce is the global id, the group size is compiled in, and the count has a buffer
// of its own.

typedef ulong u64;
#define FUNCTION
#define GLOBAL __global
#include "walk.h"

__kernel void build(__global ulong *table, uint words) {
  if (get_global_id(0) < words) table[get_global_id(0)] = table_word(get_global_id(0));
}

__attribute__((reqd_work_group_size(WORK_SIZE, 1, 1)))
__kernel void search(__global uint *nonces, __global uint *count, __global const ulong *table, uint words,
                     __constant ulong *header, ulong target) {
  uint nonce = get_global_id(0);
  if (walk(table, words, *header, nonce) > target) return;
  uint slot = atomic_inc(count);
  if (slot < CAPACITY) nonces[slot] = nonce;
}
