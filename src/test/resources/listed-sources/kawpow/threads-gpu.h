// The GPU shapes. Each thread owns one nonce. A team of neighbouring threads works through its members' nonces,
// IN_FLIGHT at a time, and each thread loads 16 bytes of every read.

#ifndef SHAPE_CPU

#define TEAM (READ_BYTES / 16)
#if LANES_PER_THREAD != 1 || TEAM % IN_FLIGHT != 0
#error "a GPU shape needs a lanes_per_thread of 1, and an IN_FLIGHT that divides the team"
#endif

#define MEMBER (THREAD_IN_GROUP % TEAM)
#define FROM_MEMBER(word, member) FROM_TEAM(word, member, TEAM)
// load-partial.h may need shared memory too.
#define DECLARE_VOTES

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
