// What KawPow does to one lane's word or, on a CPU, to the words of all 16 lanes at once.
// The hash kernel defines R(i), FROM_L1(i) and LOADED(k), and program.h is written in these macros.

#ifdef SHAPE_CPU
typedef uint16 lanes;
INLINE lanes high_product(lanes a, lanes b) { return convert_uint16(convert_ulong16(a) * convert_ulong16(b) >> 32); }
INLINE lanes rotl(lanes x, lanes bits) { return x << bits | x >> (0u - bits); }
#elif defined(__CUDACC__)
typedef u32 lanes;
#define high_product MULHI
#define clz __clz
#define popcount __popc
INLINE lanes rotl(lanes x, lanes bits) { return __funnelshift_l(x, x, bits); }
#else
typedef u32 lanes;
#define high_product MULHI
INLINE lanes rotl(lanes x, lanes bits) { return rotate(x, bits); }
#endif

#define MATH_ADD(a, b) (a + b)
#define MATH_MUL(a, b) (a * b)
#define MATH_MULHI high_product
#define MATH_MIN min
#define MATH_ROTL rotl
#define MATH_ROTR(a, b) rotl(a, 0u - b)
#define MATH_AND(a, b) (a & b)
#define MATH_OR(a, b) (a | b)
#define MATH_XOR(a, b) (a ^ b)
#define MATH_CLZ(a, b) (clz(a) + clz(b))
#define MATH_POPCOUNT(a, b) (popcount(a) + popcount(b))

#define MUL_ADD(d, input) R(d) = R(d) * 33u + input;
#define XOR_MUL(d, input) R(d) = (R(d) ^ input) * 33u;
#define ROTL_XOR(d, input, bits) R(d) = rotl(R(d), (u32)bits) ^ input;
#define ROTR_XOR(d, input, bits) ROTL_XOR(d, input, (32 - bits))

#define L1_WORDS 4096
#define FNV_BASIS 0x811c9dc5u
#define FNV1A(a, b) (((a) ^ (b)) * FNV_PRIME)

// The first 32 draws of the lane's own KISS99.
INLINE void fill_registers(lanes r[32], u32 seed_low, u32 seed_high, lanes lane) {
  u32 z = FNV1A(FNV_BASIS, seed_low), w = FNV1A(z, seed_high);
  lanes jsr = FNV1A(w, lane), jcong = FNV1A(jsr, lane);
  UNROLL for (int i = 0; i < 32; i++) {
    z = 36969u * (z & 0xffffu) + (z >> 16);
    w = 18000u * (w & 0xffffu) + (w >> 16);
    jcong = 69069u * jcong + 1234567u;
    jsr ^= jsr << 17, jsr ^= jsr >> 13, jsr ^= jsr << 5;
    r[i] = (((z << 16) + w) ^ jcong) + jsr;
  }
}

INLINE lanes fold_registers(const lanes r[32]) {
  lanes summary = FNV_BASIS;
  UNROLL for (int i = 0; i < 32; i++) summary = FNV1A(summary, r[i]);
  return summary;
}

// In the two permutations, a CPU's vector holds 16 nonces instead.
DEFINE_KECCAK(keccak_f800, lanes, u32, 32, 22)

// Permutes the first `length` words and as much of the padding as fits. Its first letter really is lower case.
INLINE void permute_padded(lanes a[25], int length) {
  const u32 padding[15] = {'r', 'A', 'V', 'E', 'N', 'C', 'O', 'I', 'N', 'K', 'A', 'W', 'P', 'O', 'W'};
  UNROLL for (int i = 0; i < 25; i++) {
    if (i >= length) a[i] = padding[i - length];
  }
  keccak_f800(a);
}
