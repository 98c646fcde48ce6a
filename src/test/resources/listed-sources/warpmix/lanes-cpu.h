// The CPU shape: one thread runs several warps as vectors of VECTOR_LANES lanes. A core has no other warps
// to hide a read's latency behind, so it prefetches for all its lanes and comes back for the words.

#ifdef SHAPE_CPU

#if LANES_PER_THREAD % 32 != 0
#error "the CPU shape needs a lanes_per_thread that is a multiple of 32"
#endif

// Some Intel cores slow their clock while they run 512-bit instructions, which costs a hash that waits for memory more than it gains.
#if VECTOR_LANES == 16
typedef uint16 lanes;
#define LANE_OFFSETS ((lanes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define OF_LANES(name) name##16
#define OF_PAIRS(name) name##8
#elif VECTOR_LANES == 8
typedef uint8 lanes;
#define LANE_OFFSETS ((lanes)(0, 1, 2, 3, 4, 5, 6, 7))
#define OF_LANES(name) name##8
#define OF_PAIRS(name) name##4
#else
#error "VECTOR_LANES must be 8 or 16"
#endif

#define WIDTH VECTOR_LANES
#define VECTORS_PER_LINE (16 / WIDTH)
#define UNROLL_A_WARP _Pragma("unroll 4")
// One warp at a time reads and then computes, so that the other warps' prefetches keep the memory busy meanwhile.
#define VECTORS_PER_READ (32 / WIDTH)
#define LANE_NUMBER(v) ((GROUP_ID * GROUP_SIZE + LOCAL_ID) * LANES_PER_THREAD + (v) * WIDTH)
// The state lies in memory anyway, so unrolling would only slow the compile.
#define UNROLL_FOR_REGISTERS NO_UNROLL
typedef u32 __attribute__((may_alias)) lane_word;

// `volatile` passes the lanes through memory, which is cheaper than extracting each from the vector.
#define LANE_OF(vector, lane) ((volatile const lane_word *)(vector))[lane]

// Multiplying the even and the odd lanes apart spares widening and narrowing them.
INLINE lanes mulhi(lanes a, lanes b) {
  OF_PAIRS(ulong) x = OF_PAIRS(as_ulong)(a), y = OF_PAIRS(as_ulong)(b), even = (x & 0xffffffffu) * (y & 0xffffffffu), odd = (x >> 32) * (y >> 32);
  return (LANE_OFFSETS & 1u) != 0u ? OF_LANES(as_uint)(odd) : OF_LANES(as_uint)(even >> 32);
}
INLINE lanes rotl(lanes x, lanes bits) { return x << bits | x >> (32u - bits); }

// k is a constant, so the compiler merges these into one permutation.
INLINE lanes permute_xor(lanes x, u32 k) {
#if WIDTH == 16
  if (k & 1) x = x.s1032547698badcfe;
  if (k & 2) x = x.s23016745ab89efcd;
  if (k & 4) x = x.s45670123cdef89ab;
#else
  if (k & 1) x = x.s10325476;
  if (k & 2) x = x.s23016745;
#endif
  return k & WIDTH / 2 ? (lanes)(x.hi, x.lo) : x;
}

INLINE void prefetch_word(GLOBAL const u32 *word) { PREFETCH_AS(LOAD_FLAVOUR, word); }

INLINE void request_words(lanes *index, lanes address, GLOBAL const u32 *table, u32 words) {
  *index = mulhi(address, words);
  UNROLL for (int lane = 0; lane < WIDTH; lane++) prefetch_word(table + LANE_OF(index, lane));
}

// With VECTOR_INDEXES, a warp's next indexes are computed a vector at a time, and the following warp's turn prefetches
// them. `first` is the first vector of the warp whose turn it is.
INLINE void prefetch_for_last_warp(const lanes *index, u32 first, u32 lane, GLOBAL const u32 *table) {
  prefetch_word(table + LANE_OF(index + (first + VECTORS - VECTORS_PER_READ) % VECTORS, lane));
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
  UNROLL for (u32 i = 0; i < VECTORS_PER_READ; i++) {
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
  _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)") for (u32 lane = first * WIDTH; lane < first * WIDTH + 32; lane++) {
    u32 next = ((lane_word *)target)[lane] ^= table[(u64)((const lane_word *)address)[lane] * words >> 32];
    prefetch_word(table + ((u64)next * words >> 32));
  }
}
#endif

INLINE void prefetch_line(GLOBAL const u32 *table, const lanes *line, int lane) { prefetch_word(table + (u64)LANE_OF(line, lane) * 16); }

INLINE void request_lines(GLOBAL const u32 *table, const lanes *line) {
  UNROLL for (int lane = 0; lane < WIDTH; lane++) prefetch_line(table, line, lane);
}

// Turns a vector per lane into a vector per word, or back, by swapping ever larger blocks.
INLINE void transpose(lanes x[WIDTH]) {
  UNROLL for (u32 block = 1; block < WIDTH; block *= 2) {
    OF_LANES(int) second = (LANE_OFFSETS & block) != 0u;
    UNROLL for (u32 i = 0; i < WIDTH; i++) {
      if (i & block) continue;
      lanes upper = x[i], lower = x[i + block];
      x[i] = second ? permute_xor(lower, block) : upper;
      x[i + block] = second ? lower : permute_xor(upper, block);
    }
  }
}

// The prefetches of the `upcoming` lines are spread out, since a core stalls once too many are waiting. The last
// eight are left to prefetch_an_eighth.
INLINE void xor_lines(lanes x[16], GLOBAL const u32 *table, const lanes *line, const lanes *upcoming) {
  UNROLL for (int part = 0; part < VECTORS_PER_LINE; part++) {
    lanes y[WIDTH];
    UNROLL for (int lane = 0; lane < WIDTH; lane++) {
      if (WIDTH > 8 && lane % 4 == 0) prefetch_line(table, upcoming, lane / 4);
      y[lane] = ((GLOBAL const lanes *)table)[(u64)LANE_OF(line, lane) * VECTORS_PER_LINE + part];
    }
    transpose(y);
    UNROLL for (int i = 0; i < WIDTH; i++) x[part * WIDTH + i] ^= y[i];
  }
  UNROLL for (int lane = 4; lane < WIDTH - 8; lane++) prefetch_line(table, upcoming, lane);
}

// Lines that were fetched into the second-level cache are also moved to the first, just before the `next` vector reads them.
INLINE void prefetch_an_eighth(GLOBAL const u32 *table, const lanes *upcoming, const lanes *next, int n) {
  prefetch_line(table, upcoming, WIDTH - 8 + n);
#if LOAD_FLAVOUR == 0
  UNROLL for (int i = 0; i < WIDTH / 8; i++) PREFETCH_AS(1, table + (u64)LANE_OF(next, WIDTH / 8 * n + i) * 16);
#endif
}

INLINE void write_lines(GLOBAL u32 *table, lanes line, const lanes x[16]) {
  UNROLL for (int part = 0; part < VECTORS_PER_LINE; part++) {
    lanes y[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) y[i] = x[part * WIDTH + i];
    transpose(y);
    UNROLL for (int lane = 0; lane < WIDTH; lane++) ((GLOBAL lanes *)table)[(u64)line[lane] * VECTORS_PER_LINE + part] = y[lane];
  }
}

// Half of the lanes go at a time, since one instruction twice as wide as the rest would slow the clock too.
INLINE void write_hashes(GLOBAL u64 *out, lanes low, lanes high) {
  OF_PAIRS(vstore)(OF_PAIRS(convert_ulong)(high.lo) << 32 | OF_PAIRS(convert_ulong)(low.lo), 0, out);
  OF_PAIRS(vstore)(OF_PAIRS(convert_ulong)(high.hi) << 32 | OF_PAIRS(convert_ulong)(low.hi), 1, out);
}

// The register as lane (this lane xor k) holds it. A warp's vectors are neighbours.
#define FROM_LANE_XOR(reg, v, k) permute_xor(reg[(v) ^ (k) / WIDTH], k)

#endif
