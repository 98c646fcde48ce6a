// Types, loops and arithmetic that several families use.

typedef struct { u32 word[8]; } Header;

#ifdef __CUDACC__
#define CONSTANT __constant__ const
#define MULHI __umulhi
#define QUAD make_uint4
#else
#define CONSTANT __constant
#define MULHI mul_hi
#define QUAD (uint4)
#endif

#define UNROLLED(i, count) UNROLL for (u32 i = 0; i < (count); i++)
#define OWN_LANE (GROUP_ID * GROUP_SIZE + THREAD_IN_GROUP)
#define FIRST_LANE (OWN_LANE * LANES_PER_THREAD)

// These work on words and on vectors of them. NVIDIA's compiler would not see that the two shifts are one rotation.
#ifdef __CUDACC__
INLINE u32 rotated_32(u32 x, u32 by) { return __funnelshift_l(x, x, by); }
INLINE u64 rotated_64(u64 x, u32 by) {
  const u32 low = by & 32 ? x >> 32 : x, high = by & 32 ? x : x >> 32;
  return (u64)__funnelshift_l(low, high, by) << 32 | __funnelshift_l(high, low, by);
}
#define ROTATED(x, by, bits) rotated_##bits(x, by)
#elif defined(SHAPE_CPU)
#define ROTATED(x, by, bits) ((x) << ((by) & (bits - 1)) | (x) >> ((bits - (by)) & (bits - 1)))
#else
#define ROTATED(x, by, bits) rotate((u##bits)(x), (u##bits)(by))
#endif
#define BYTES_SWAPPED(x) ((x) << 24 | ((x) & 0xff00u) << 8 | ((x) >> 8 & 0xff00u) | (x) >> 24)

// A size comes with 0xffffffff / size, which makes the quotient right or one too small.
typedef struct { u32 size, reciprocal; } Modulus;

#ifdef SHAPE_CPU

// A unit is what a thread loads at once.
typedef uint16 unit;
INLINE u32 quotient(u32 x, Modulus m) { return (u64)x * m.reciprocal >> 32; }

// Left to itself, the compiler would use gather instructions, which are slower.
#define EACH(n, count) _Pragma("clang loop vectorize(disable) unroll(disable)") for (u32 n = 0; n < (count); n++)

// Turns a message per vector into a word per vector, or back. Vectors that are `by` apart trade runs of `by` places.
// The compiler would split OpenCL's own swizzles into several narrower shuffles.
#define DEFINE_TRANSPOSE(name, vector, width) \
  INLINE void name(vector x[width]) { TRADE(vector, width, 1) TRADE(vector, width, 2) TRADE(vector, width, 4) TRADE(vector, width, 8) }
#define TRADE(vector, width, by) \
  UNROLLED(i, width) if (by < width && (i & by) == 0) { \
    const vector a = x[i], b = x[i + by % width]; \
    x[i] = __builtin_shufflevector(a, b, PLACES_##width(0, width, by % width, 0)); \
    x[i + by % width] = __builtin_shufflevector(a, b, PLACES_##width(0, width, by % width, by % width)); \
  }
#define PLACE(i, width, by, moved) ((i) + (moved) + ((i) & (by) ? width - (by) : 0))
#define PLACES_4(i, w, by, moved) PLACE(i, w, by, moved), PLACE(i + 1, w, by, moved), PLACE(i + 2, w, by, moved), PLACE(i + 3, w, by, moved)
#define PLACES_8(i, w, by, moved) PLACES_4(i, w, by, moved), PLACES_4(i + 4, w, by, moved)
#define PLACES_16(i, w, by, moved) PLACES_8(i, w, by, moved), PLACES_8(i + 8, w, by, moved)
DEFINE_TRANSPOSE(transpose_cells, ulong8, 8)

#else

typedef uint4 unit;
INLINE u32 quotient(u32 x, Modulus m) { return MULHI(x, m.reciprocal); }

#define EACH UNROLLED

#endif

INLINE u32 modulo(u32 x, Modulus m) {
  u32 rest = x - quotient(x, m) * m.size;
  return min(rest, rest - m.size);
}
