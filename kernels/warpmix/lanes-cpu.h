// The CPU shape: one thread runs several warps as vectors of 16 lanes. A core has no other warps
// to hide a read's latency behind, so it prefetches for all its lanes and comes back for the words.

#ifdef SHAPE_CPU

#if LANES_PER_THREAD % 32 != 0
#error "the CPU shape needs a lanes_per_thread that is a multiple of 32"
#endif

#define WIDTH 16
#define LANE_OFFSETS ((lanes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define UNROLL_A_WARP _Pragma("unroll 2")
// One warp at a time reads and then computes, so that the other warps' prefetches keep the memory busy meanwhile.
#define VECTORS_PER_READ 2
#define LANE_NUMBER(v) ((GROUP_ID * GROUP_SIZE + LOCAL_ID) * LANES_PER_THREAD + (v) * WIDTH)
// The state lies in memory anyway, so unrolling would only slow the compile.
#define UNROLL_FOR_REGISTERS NO_UNROLL
typedef uint16 lanes;
typedef u32 __attribute__((may_alias)) lane_word;

// `volatile` passes the lanes through memory, which is cheaper than extracting each from the vector.
#define LANE_OF(vector, lane) ((volatile const lane_word *)(vector))[lane]

// Multiplying the even and the odd lanes apart spares widening and narrowing them.
INLINE lanes mulhi(lanes a, lanes b) {
  ulong8 even = (as_ulong8(a) & 0xffffffffu) * (as_ulong8(b) & 0xffffffffu), odd = (as_ulong8(a) >> 32) * (as_ulong8(b) >> 32);
  return (LANE_OFFSETS & 1u) != 0u ? as_uint16(odd) : as_uint16(even >> 32);
}
INLINE lanes rotl(lanes x, lanes bits) { return x << bits | x >> (32u - bits); }

// k is a constant, so the compiler merges these into one permutation.
INLINE lanes permute_xor(lanes x, u32 k) {
  if (k & 1) x = x.s1032547698badcfe;
  if (k & 2) x = x.s23016745ab89efcd;
  if (k & 4) x = x.s45670123cdef89ab;
  if (k & 8) x = x.s89abcdef01234567;
  return x;
}

INLINE void prefetch_word(GLOBAL const u32 *word) { PREFETCH_AS(LOAD_FLAVOUR, word); }

INLINE void request_words(lanes *index, lanes address, GLOBAL const u32 *table, u32 words) {
  *index = mulhi(address, words);
  UNROLL for (int lane = 0; lane < WIDTH; lane++) prefetch_word(table + LANE_OF(index, lane));
}

// With VECTOR_INDEXES, a warp's next indexes are computed a vector at a time, and the following warp's turn prefetches
// them. `first` is the first vector of the warp whose turn it is.
INLINE void prefetch_for_last_warp(const lanes *index, u32 first, u32 lane, GLOBAL const u32 *table) {
  prefetch_word(table + LANE_OF(index + (first + VECTORS - 2) % VECTORS, lane));
}

// A few prefetches go with each instruction, since the memory falls idle during a long stretch without any.
INLINE void prefetch_a_few(const lanes *index, u32 first, u32 *prefetched, GLOBAL const u32 *table) {
#if VECTOR_INDEXES
  UNROLL for (int i = 0; i < 4; i++) prefetch_for_last_warp(index, first, (*prefetched)++ % 32, table);
#endif
}

// Reads lane by lane, since gather instructions are slower. A load's target is the next load's address.
#if VECTOR_INDEXES
// Inlined at all 16 loads, this would double the compile time and gain nothing.
NOINLINE void xor_words(lanes *target, const lanes *address, lanes *index, u32 first, u32 prefetched, GLOBAL const u32 *table, u32 words) {
  UNROLL for (u32 i = 0; i < 2; i++) {
    const u32 v = first + i;
    lanes loaded;
    UNROLL for (u32 lane = 0; lane < WIDTH; lane++) {
      if (i * WIDTH + lane >= prefetched) prefetch_for_last_warp(index, first, i * WIDTH + lane, table);
      loaded[lane] = table[LANE_OF(index + v, lane)];
    }
    target[v] ^= loaded;
    index[v] = mulhi(target[v], words);
  }
}
#else
INLINE void xor_words(lanes *target, const lanes *address, lanes *index, u32 first, u32 prefetched, GLOBAL const u32 *table, u32 words) {
  _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)") for (u32 lane = first * WIDTH; lane < (first + 2) * WIDTH; lane++) {
    u32 next = ((lane_word *)target)[lane] ^= table[(u64)((const lane_word *)address)[lane] * words >> 32];
    prefetch_word(table + ((u64)next * words >> 32));
  }
}
#endif

INLINE void prefetch_line(GLOBAL const u32 *table, const lanes *line, int lane) { prefetch_word(table + (u64)LANE_OF(line, lane) * 16); }

INLINE void request_lines(GLOBAL const u32 *table, const lanes *line) {
  UNROLL for (int lane = 0; lane < WIDTH; lane++) prefetch_line(table, line, lane);
}

// Turns a line per lane into a vector per word, or back, by swapping ever larger blocks.
INLINE void transpose(lanes x[16]) {
  UNROLL for (u32 block = 1; block < 16; block *= 2) {
    int16 second = (LANE_OFFSETS & block) != 0u;
    UNROLL for (u32 i = 0; i < 16; i++) {
      if (i & block) continue;
      lanes upper = x[i], lower = x[i + block];
      x[i] = second ? permute_xor(lower, block) : upper;
      x[i + block] = second ? lower : permute_xor(upper, block);
    }
  }
}

// The prefetches of the `upcoming` lines are spread out, since a core stalls once too many are waiting. Half go here,
// and prefetch_an_eighth has the rest.
INLINE void xor_lines(lanes x[16], GLOBAL const u32 *table, const lanes *line, const lanes *upcoming) {
  lanes y[16];
  UNROLL for (int lane = 0; lane < WIDTH; lane++) {
    if (lane % 4 == 0) prefetch_line(table, upcoming, lane / 4);
    y[lane] = ((GLOBAL const lanes *)table)[LANE_OF(line, lane)];
  }
  transpose(y);
  UNROLL for (int i = 0; i < 16; i++) x[i] ^= y[i];
  UNROLL for (int lane = 4; lane < 8; lane++) prefetch_line(table, upcoming, lane);
}

// Lines that were fetched into the second-level cache are also moved to the first, just before the `next` vector reads them.
INLINE void prefetch_an_eighth(GLOBAL const u32 *table, const lanes *upcoming, const lanes *next, int n) {
  prefetch_line(table, upcoming, 8 + n);
#if LOAD_FLAVOUR == 0
  UNROLL for (int i = 0; i < 2; i++) PREFETCH_AS(1, table + (u64)LANE_OF(next, 2 * n + i) * 16);
#endif
}

INLINE void write_lines(GLOBAL u32 *table, lanes line, const lanes x[16]) {
  lanes y[16];
  UNROLL for (int i = 0; i < 16; i++) y[i] = x[i];
  transpose(y);
  UNROLL for (int lane = 0; lane < WIDTH; lane++) ((GLOBAL lanes *)table)[line[lane]] = y[lane];
}

INLINE void write_hashes(GLOBAL u64 *out, lanes low, lanes high) {
  vstore16(convert_ulong16(high) << 32 | convert_ulong16(low), 0, out);
}

// The register as lane (this lane xor k) holds it. A warp is two neighbouring vectors.
#define FROM_LANE_XOR(reg, v, k) permute_xor(reg[(v) ^ (k) / WIDTH], k)

#endif
