// The GPU shapes. Each thread owns one nonce. A team of neighbouring threads works through its members' nonces,
// IN_FLIGHT at a time, and each thread loads 16 bytes of every read. The shapes differ only in how a team shares a word:
// FROM_MEMBER(word, member) is `word` as that member of the team holds it.

#ifndef SHAPE_CPU

#define TEAM (READ_BYTES / 16)
#if GROUP_SIZE % 32 != 0 || LANES_PER_THREAD != 1 || TEAM % IN_FLIGHT != 0
#error "a GPU shape needs a group_size that is a multiple of 32, a lanes_per_thread of 1, and an IN_FLIGHT that divides the team"
#endif

#define EACH(n, count) UNROLL for (u32 n = 0; n < (count); n++)
#define MEMBER (THREAD_IN_GROUP % TEAM)
#define OWN_LANE (GROUP_ID * GROUP_SIZE + THREAD_IN_GROUP)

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

#define FROM_MEMBER(word, member) __shfl_sync(0xffffffffu, word, member, TEAM)

#elif defined(SHAPE_NVIDIA)

INLINE u32 shuffle_in_team(u32 mine, u32 member) {
  u32 theirs;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, %3, 0xffffffff;" : "=r"(theirs) : "r"(mine), "r"(member), "r"((32 - TEAM) << 8 | 31));
  return theirs;
}
#define FROM_MEMBER shuffle_in_team

#elif defined(SHAPE_AMD)

// The instruction takes the lane modulo the wave's width, be that 32 or 64.
#define FROM_MEMBER(word, member) ((u32)__builtin_amdgcn_ds_bpermute((LOCAL_ID - MEMBER + (member)) % 64 * 4, word))

#elif defined(SHAPE_SUB_GROUP)

#ifndef cl_khr_subgroup_shuffle
#define sub_group_shuffle intel_sub_group_shuffle
#endif
// Intel's compiler may otherwise pick sub-groups narrower than a team.
#ifdef cl_intel_required_subgroup_size
#define WHOLE_TEAMS __attribute__((intel_reqd_sub_group_size(16)))
#endif
// OpenCL does not say which work-items form a sub-group, so number the threads by sub-group.
#define THREAD_IN_GROUP (get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id())
#define FROM_MEMBER(word, member) sub_group_shuffle(word, get_sub_group_local_id() - MEMBER + (member))

#else

// Without `volatile`, PoCL 7 compiles this to wrong hashes.
INLINE u32 exchange_in_team(volatile __local u32 *exchange, u32 mine, u32 member) {
  exchange[LOCAL_ID] = mine;
  SYNC();
  u32 theirs = exchange[LOCAL_ID - LOCAL_ID % TEAM + member];
  SYNC();
  return theirs;
}
#define DECLARE_EXCHANGE __local u32 exchange[GROUP_SIZE]
#define FROM_MEMBER(word, member) exchange_in_team(exchange, word, member)

#endif

#ifndef WHOLE_TEAMS
#define WHOLE_TEAMS
#endif
#ifndef THREAD_IN_GROUP
#define THREAD_IN_GROUP LOCAL_ID
#endif
#ifndef DECLARE_EXCHANGE
#define DECLARE_EXCHANGE
#endif

INLINE u32 word_of(unit quad, u32 i) { return i == 0 ? quad.x : i == 1 ? quad.y : i == 2 ? quad.z : quad.w; }

INLINE unit fnv_quads(unit a, unit b) { return QUAD(FNV1(a.x, b.x), FNV1(a.y, b.y), FNV1(a.z, b.z), FNV1(a.w, b.w)); }

// The final hash and the mix digest.
INLINE void write_result(GLOBAL uint4 *out, const u32 hash[8], const u32 digest[8]) {
  EACH(i, 2) {
    out[i] = QUAD(hash[4 * i], hash[4 * i + 1], hash[4 * i + 2], hash[4 * i + 3]);
    out[i + 2] = QUAD(digest[4 * i], digest[4 * i + 1], digest[4 * i + 2], digest[4 * i + 3]);
  }
}

#endif
