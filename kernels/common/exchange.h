// Lets the threads of a GPU shape read each other's words, with from_team and from_xor at the end of this file.
//
// Most shapes do it with a shuffle instruction, and the others through shared memory. So a kernel declares
//   SHARED u32 exchange[EXCHANGE_WORDS];
// and passes that on. All the threads of a group must make the same calls, since a call may hold a barrier.
#pragma once

#include "platform.h"
#include "threads.h"

typedef volatile IN_SHARED u32 *Exchange;

#if defined(SHAPE_CUDA) || defined(SHAPE_NVIDIA) || defined(SHAPE_AMD) || defined(SHAPE_SUB_GROUP)
#define HAS_SHUFFLES
#endif

// The sub-group shape needs the memory too, in case its sub-groups are narrower than a warp.
#if (defined(HAS_SHUFFLES) && !defined(SHAPE_SUB_GROUP)) || defined(SHAPE_CPU)
#define EXCHANGE_WORDS 1
#else
#define EXCHANGE_WORDS GROUP_SIZE

// The pointer must be volatile, or PoCL 7 compiles this to wrong hashes.
INLINE u32 through_memory(Exchange exchange, u32 mine, u32 thread, u32 other) {
  exchange[thread] = mine;
  sync_group();
  const u32 theirs = exchange[other];
  sync_group();
  return theirs;
}
#endif

#if defined(SHAPE_CUDA)

#define WHOLE_WARP 0xffffffffu
INLINE u32 shuffle_in_team(u32 mine, u32 member, u32 team) { return __shfl_sync(WHOLE_WARP, mine, member, team); }
INLINE u32 shuffle_xor(u32 mine, u32 k) { return __shfl_xor_sync(WHOLE_WARP, mine, k); }

#elif defined(SHAPE_NVIDIA)

// NVIDIA's OpenCL has no shuffle functions, but accepts PTX.
INLINE u32 shuffle_in_team(u32 mine, u32 member, u32 team) {
  u32 theirs;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, %3, 0xffffffff;"
                   : "=r"(theirs)
                   : "r"(mine), "r"(member), "r"((WARP - team) << 8 | 31));
  return theirs;
}

INLINE u32 shuffle_xor(u32 mine, u32 k) {
  u32 theirs;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(theirs) : "r"(mine), "r"(k));
  return theirs;
}

#elif defined(SHAPE_AMD)

// ds_bpermute takes four times the other thread's number, modulo the width of the wavefront, which is 32 or 64.
INLINE u32 shuffle_in_team(u32 mine, u32 member, u32 team) {
  return __builtin_amdgcn_ds_bpermute((LOCAL_ID - LOCAL_ID % team + member) % 64 * 4, mine);
}

// k is below 32, so the two warps in a wavefront of 64 never meet.
INLINE u32 shuffle_xor(u32 mine, u32 k) {
  const u32 thread_in_wavefront = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0u));
  return __builtin_amdgcn_ds_bpermute((thread_in_wavefront ^ k) * 4, mine);
}

#elif defined(SHAPE_SUB_GROUP)

#ifndef cl_khr_subgroup_shuffle
#define sub_group_shuffle intel_sub_group_shuffle
#define sub_group_shuffle_xor intel_sub_group_shuffle_xor
#endif

INLINE u32 shuffle_in_team(u32 mine, u32 member, u32 team) {
  return sub_group_shuffle(mine, get_sub_group_local_id() - thread_in_group() % team + member);
}

#endif

#ifndef SHAPE_CPU

// Returns the word of that member of this thread's team. `team` is the number of threads in a team.
INLINE u32 from_team(u32 mine, u32 member, u32 team, Exchange exchange) {
#ifdef HAS_SHUFFLES
  return shuffle_in_team(mine, member, team);
#else
  return through_memory(exchange, mine, LOCAL_ID, LOCAL_ID - LOCAL_ID % team + member);
#endif
}

// Returns the word of the thread whose number is this thread's xor k, for a k below 32.
INLINE u32 from_xor(u32 mine, u32 k, Exchange exchange) {
#if defined(SHAPE_SUB_GROUP)
  // The compiler picks the width of the sub-groups for each kernel, and it may be less than a warp.
  if (get_max_sub_group_size() % WARP == 0) return sub_group_shuffle_xor(mine, k);
  return through_memory(exchange, mine, thread_in_group(), thread_in_group() ^ k);
#elif defined(HAS_SHUFFLES)
  return shuffle_xor(mine, k);
#else
  return through_memory(exchange, mine, LOCAL_ID, LOCAL_ID ^ k);
#endif
}

#endif
