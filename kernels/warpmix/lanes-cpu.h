// The CPU shape: one thread runs several warps as vectors of 16 lanes. A core has no other warps
// to hide a read's latency behind, so it prefetches for all its lanes and comes back for the words.

#ifdef SHAPE_CPU

#if LANES_PER_THREAD % 32 != 0
#error "the CPU shape needs a lanes_per_thread that is a multiple of 32"
#endif

#define WIDTH 16
#define LANE_OFFSETS ((lanes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define EACH_VECTOR(v) for (u32 v = 0; v < VECTORS; v++)
#define LANE_NUMBER(v) ((GROUP_ID * GROUP_SIZE + LOCAL_ID) * LANES_PER_THREAD + (v) * WIDTH)
#define DECLARE_EXCHANGE
// The state lies in memory anyway, so unrolling would only slow the compile.
#define UNROLL_FOR_REGISTERS NO_UNROLL
#define WHOLE_WARPS
typedef uint16 lanes;
typedef union { lanes all; u32 of[WIDTH]; } LaneArray;
typedef u32 __attribute__((may_alias)) lane_word;

INLINE lanes mulhi(lanes a, lanes b) { return convert_uint16(convert_ulong16(a) * convert_ulong16(b) >> 32); }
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

// Lane by lane, since gather instructions are slower. A load's target is the next load's address,
// so each word is asked for as soon as it is known.
INLINE void xor_words(lanes *target, const lanes *address, GLOBAL const u32 *table, u32 words) {
  _Pragma("unroll 4") for (u32 lane = 0; lane < LANES_PER_THREAD; lane++) {
    u32 next = ((lane_word *)target)[lane] ^= table[(u64)((const lane_word *)address)[lane] * words >> 32];
    prefetch_word(table + ((u64)next * words >> 32));
  }
}

// `volatile` passes the lanes through memory, which is cheaper than extracting each from the vector.
INLINE void prefetch_lines(GLOBAL const u32 *table, lanes line) {
  volatile LaneArray at;
  at.all = line;
  UNROLL for (int lane = 0; lane < WIDTH; lane++) prefetch_word(table + (u64)at.of[lane] * 16);
}
#define PREFETCH_LINES prefetch_lines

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

INLINE void xor_lines(lanes x[16], GLOBAL const u32 *table, lanes line) {
  volatile LaneArray at;
  lanes y[16];
  at.all = line;
  UNROLL for (int lane = 0; lane < WIDTH; lane++) y[lane] = ((GLOBAL const lanes *)table)[at.of[lane]];
  transpose(y);
  UNROLL for (int i = 0; i < 16; i++) x[i] ^= y[i];
}

INLINE void write_lines(GLOBAL u32 *table, lanes line, const lanes x[16]) {
  LaneArray at = {line};
  lanes y[16];
  UNROLL for (int i = 0; i < 16; i++) y[i] = x[i];
  transpose(y);
  UNROLL for (int lane = 0; lane < WIDTH; lane++) ((GLOBAL lanes *)table)[at.of[lane]] = y[lane];
}

INLINE void write_hashes(GLOBAL u64 *out, lanes low, lanes high) {
  vstore16(convert_ulong16(high) << 32 | convert_ulong16(low), 0, out);
}

// The register as lane (this lane xor k) holds it. A warp is two neighbouring vectors.
#define FROM_LANE_XOR(reg, v, k) permute_xor(reg[(v) ^ (k) / WIDTH], k)

#endif
