// The arithmetic of KawPow, and the steps that the generated program.h is written in.
//
// KawPow runs 16 copies of its program for each nonce, each with 32 registers of its own. Its specification calls them
// lanes. Here they are members: on a GPU they are the threads of a team, and on a CPU the elements of a vector.
#pragma once

#include "keccak.h"
#include "platform.h"
#include "tables.h"
#include "words.h"

#define MEMBERS 16
#define REGISTERS 32
// Each round reads one page of the dataset.
#define ROUNDS 64
// The program also reads single words of a small table, which the specification calls the L1 cache.
#define L1_WORDS 4096

// A `word` is one member's word on a GPU, and the words of all 16 on a CPU.
#if defined(SHAPE_CPU)
typedef uint16 word;
INLINE word high_product(word a, word b) { return convert_uint16(convert_ulong16(a) * convert_ulong16(b) >> 32); }
INLINE word rotl(word x, word bits) { return x << bits | x >> (0u - bits); }
#else
typedef u32 word;
INLINE word high_product(word a, word b) { return mul_hi(a, b); }
INLINE word rotl(word x, word bits) { return ROTATE_LEFT(x, bits, 32); }
#endif

#ifdef __CUDACC__
INLINE word clz(word x) { return __clz(x); }
INLINE word popcount(word x) { return __popc(x); }
#endif

// The steps are macros so that a new program is quick to compile. Each merges an input into register d. The function
// that runs PROGRAM has the registers in `r`, and defines the other two kinds of input: FROM_L1 and LOADED.
#define R(i) r[i]
#define MUL_ADD(d, input) R(d) = R(d) * 33u + input;
#define XOR_MUL(d, input) R(d) = (R(d) ^ input) * 33u;
#define ROTL_XOR(d, input, bits) R(d) = rotl(R(d), (u32)bits) ^ input;
#define ROTR_XOR(d, input, bits) ROTL_XOR(d, input, (32 - bits))

// The inputs that are computed from two registers.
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

// One step of the FNV-1a hash, for words or vectors.
#define FNV_BASIS 0x811c9dc5u
#define FNV1A(a, b) (((a) ^ (b)) * FNV_PRIME)

// Fills a member's registers from a KISS99 generator, which is seeded with the nonce's seed and the member's number.
INLINE void fill_registers(word r[REGISTERS], u32 seed_low, u32 seed_high, word member) {
  u32 z = FNV1A(FNV_BASIS, seed_low), w = FNV1A(z, seed_high);
  word jsr = FNV1A(w, member), jcong = FNV1A(jsr, member);
  UNROLLED(i, REGISTERS) {
    z = 36969u * (z & 0xffffu) + (z >> 16);
    w = 18000u * (w & 0xffffu) + (w >> 16);
    jcong = 69069u * jcong + 1234567u;
    jsr ^= jsr << 17;
    jsr ^= jsr >> 13;
    jsr ^= jsr << 5;
    r[i] = (((z << 16) + w) ^ jcong) + jsr;
  }
}

// Hashes a member's registers into one word.
INLINE word fold_registers(const word r[REGISTERS]) {
  word summary = FNV_BASIS;
  UNROLLED(i, REGISTERS) summary = FNV1A(summary, r[i]);
  return summary;
}

// For Keccak, the elements of a CPU's vector belong to 16 different nonces.
DEFINE_KECCAK(keccak_f800, word, u32, 32, 22)

// Hashes the first `length` words, followed by as much of the padding as fits. Its first letter really is lower case.
INLINE void keccak_padded(word a[25], u32 length) {
  const u32 padding[15] = {'r', 'A', 'V', 'E', 'N', 'C', 'O', 'I', 'N', 'K', 'A', 'W', 'P', 'O', 'W'};
  UNROLLED(i, 25) {
    if (i >= length) a[i] = padding[i - length];
  }
  keccak_f800(a);
}
