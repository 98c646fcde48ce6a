// How the threads of a GPU shape share a word. All the threads of a group must make the same calls.
//   FROM_TEAM(word, member, team)  is `word` as that member holds it, in teams of `team` neighbouring threads.
//   FROM_XOR(word, k)              is `word` as thread (this thread xor k) holds it, for a k below 32.
// A kernel that uses either starts with DECLARE_EXCHANGE, is marked SUB_GROUPS_OF(the most threads that share), and
// numbers its threads by THREAD_IN_GROUP.

#ifndef SHAPE_CPU

#if GROUP_SIZE % 32 != 0
#error "a GPU shape needs a group_size that is a multiple of 32"
#endif

#ifdef __CUDACC__
#define SHARED __shared__
#define IN_SHARED
#define SYNC() __syncthreads()
#else
#define SHARED __local
#define IN_SHARED __local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#endif

#if defined(SHAPE_CUDA)

#define FROM_TEAM(word, member, team) __shfl_sync(0xffffffffu, word, member, team)
#define FROM_XOR(word, k) __shfl_xor_sync(0xffffffffu, word, k)

#elif defined(SHAPE_NVIDIA)

INLINE u32 shuffle_in_team(u32 mine, u32 member, u32 team) {
  u32 theirs;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, %3, 0xffffffff;" : "=r"(theirs) : "r"(mine), "r"(member), "r"((32 - team) << 8 | 31));
  return theirs;
}
INLINE u32 shuffle_xor(u32 mine, u32 k) {
  u32 theirs;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(theirs) : "r"(mine), "r"(k));
  return theirs;
}
#define FROM_TEAM shuffle_in_team
#define FROM_XOR shuffle_xor

#elif defined(SHAPE_AMD)

// The instruction takes the thread's number modulo the wave's width, be that 32 or 64.
#define FROM_TEAM(word, member, team) ((u32)__builtin_amdgcn_ds_bpermute((LOCAL_ID - LOCAL_ID % (team) + (member)) % 64 * 4, word))
// k is below 32, so the two warps in a wave of 64 never meet.
INLINE u32 shuffle_xor(u32 mine, u32 k) {
  u32 thread_in_wave = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0u));
  return __builtin_amdgcn_ds_bpermute((thread_in_wave ^ k) * 4, mine);
}
#define FROM_XOR shuffle_xor

#else

// Without `volatile`, PoCL 7 compiles this to wrong hashes.
INLINE u32 through_memory(volatile __local u32 *exchange, u32 mine, u32 thread, u32 other) {
  exchange[thread] = mine;
  SYNC();
  u32 theirs = exchange[other];
  SYNC();
  return theirs;
}
#define DECLARE_EXCHANGE __local u32 exchange[GROUP_SIZE]

#ifdef SHAPE_SUB_GROUP

#ifndef cl_khr_subgroup_shuffle
#define sub_group_shuffle intel_sub_group_shuffle
#define sub_group_shuffle_xor intel_sub_group_shuffle_xor
#endif
// Intel's compiler may otherwise pick narrower sub-groups.
#ifdef cl_intel_required_subgroup_size
#define SUB_GROUPS_OF(width) __attribute__((intel_reqd_sub_group_size(width)))
#endif
// OpenCL does not say which work-items form a sub-group, so the threads are numbered by sub-group.
#define THREAD_IN_GROUP (get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id())
#define FROM_TEAM(word, member, team) sub_group_shuffle(word, get_sub_group_local_id() - THREAD_IN_GROUP % (team) + (member))
// The compiler picks the width for each kernel, and it may be less than a warp.
#define FROM_XOR(word, k) \
  (get_max_sub_group_size() % 32 == 0 ? sub_group_shuffle_xor(word, (u32)(k)) \
                                      : through_memory(exchange, word, THREAD_IN_GROUP, THREAD_IN_GROUP ^ (k)))

#else

#define FROM_TEAM(word, member, team) through_memory(exchange, word, LOCAL_ID, LOCAL_ID - LOCAL_ID % (team) + (member))
#define FROM_XOR(word, k) through_memory(exchange, word, LOCAL_ID, LOCAL_ID ^ (k))

#endif
#endif
#endif

#ifndef THREAD_IN_GROUP
#define THREAD_IN_GROUP LOCAL_ID
#endif
#ifndef DECLARE_EXCHANGE
#define DECLARE_EXCHANGE
#endif
#ifndef SUB_GROUPS_OF
#define SUB_GROUPS_OF(width)
#endif
