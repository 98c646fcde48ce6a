// The GPU shapes: a thread is one lane of each of its warps.

// In every shape a thread runs VECTORS vectors of WIDTH lanes each. This file or lanes-cpu.h defines WIDTH; `lanes`, the
// type that holds one word for each lane of a vector; and LANE_NUMBER(v), the number within the launch of vector v's
// first lane.
#define VECTORS (LANES_PER_THREAD / WIDTH)
#define EACH_OF(v, vectors) UNROLL_FOR_REGISTERS for (u32 v = 0; v < (vectors); v++)
#define EACH_VECTOR(v) EACH_OF(v, VECTORS)

#ifndef SHAPE_CPU

#define WIDTH 1
#define LANE_OFFSETS 0u
#define UNROLL_FOR_REGISTERS UNROLL
#define UNROLL_A_WARP UNROLL
#define VECTORS_PER_READ VECTORS
#define LANE_NUMBER(v) ((GROUP_ID * VECTORS + (v)) * GROUP_SIZE + THREAD_IN_GROUP)
typedef u32 lanes;

#ifdef __CUDACC__
INLINE lanes mulhi(lanes a, lanes b) { return __umulhi(a, b); }
INLINE lanes rotl(lanes x, lanes bits) { return __funnelshift_l(x, x, bits); }
#define QUAD make_uint4
#else
INLINE lanes mulhi(lanes a, lanes b) { return mul_hi(a, b); }
INLINE lanes rotl(lanes x, lanes bits) { return rotate(x, bits); }
#define QUAD (uint4)
#endif

// Other warps hide a read's latency, so a GPU has no use for a prefetch.
INLINE void request_words(lanes *index, lanes address, GLOBAL const u32 *table, u32 words) {}
INLINE void prefetch_a_few(const lanes *index, u32 first, u32 *prefetched, GLOBAL const u32 *table) {}
INLINE void request_lines(GLOBAL const u32 *table, const lanes *line) {}
INLINE void prefetch_an_eighth(GLOBAL const u32 *table, const lanes *upcoming, const lanes *next, int n) {}

#ifndef LOAD_FLAVOUR
#define LOAD_FLAVOUR 0
#endif

INLINE void xor_words(lanes *target, const lanes *address, lanes *index, u32 first, u32 prefetched, GLOBAL const u32 *table, u32 words) {
  EACH_VECTOR(v) target[v] ^= READ_AS(LOAD_FLAVOUR, table + mulhi(address[v], words));
}

INLINE void xor_lines(lanes x[16], GLOBAL const u32 *table, const lanes *line, const lanes *upcoming) {
  GLOBAL const uint4 *quads = (GLOBAL const uint4 *)table + (u64)*line * 4;
  UNROLL for (int i = 0; i < 4; i++) {
    uint4 quad = READ_ONLY(quads + i);
    x[4 * i] ^= quad.x, x[4 * i + 1] ^= quad.y, x[4 * i + 2] ^= quad.z, x[4 * i + 3] ^= quad.w;
  }
}

INLINE void write_lines(GLOBAL u32 *table, lanes line, const lanes x[16]) {
  GLOBAL uint4 *quads = (GLOBAL uint4 *)table + (u64)line * 4;
  UNROLL for (int i = 0; i < 4; i++) quads[i] = QUAD(x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3]);
}

INLINE void write_hashes(GLOBAL u64 *out, lanes low, lanes high) { *out = (u64)high << 32 | low; }

// The register as lane (this lane xor k) holds it.
#define FROM_LANE_XOR(reg, v, k) FROM_XOR(reg[v], k)

#endif
