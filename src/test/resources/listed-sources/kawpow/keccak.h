// Keccak's permutation, for any type of cell that has C's bit operators: a word, or a vector of them.

CONSTANT u64 ROUND_CONSTANTS[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000, 0x000000000000808b, 0x0000000080000001,
    0x8000000080008081, 0x8000000000008009, 0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003, 0x8000000000008002, 0x8000000000000080,
    0x000000000000800a, 0x800000008000000a, 0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008};

#define DEFINE_KECCAK(name, cell, word, bits, rounds) \
  INLINE void name(cell a[25]) { \
    const u32 rotation[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14}; \
    NO_UNROLL for (int round = 0; round < rounds; round++) { \
      cell column[5], b[25]; \
      UNROLL for (int x = 0; x < 5; x++) column[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20]; \
      UNROLL for (int i = 0; i < 25; i++) { \
        cell mixed = a[i] ^ column[(i + 4) % 5] ^ ROTATED(column[(i + 1) % 5], 1, bits); \
        b[i / 5 + 5 * ((2 * (i % 5) + 3 * (i / 5)) % 5)] = ROTATED(mixed, rotation[i], bits); \
      } \
      UNROLL for (int i = 0; i < 25; i++) a[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]); \
      a[0] ^= (word)ROUND_CONSTANTS[round]; \
    } \
  }

// A CPU takes eight messages at once.
#ifdef SHAPE_CPU
typedef ulong8 cell;
#else
typedef u64 cell;
#endif
DEFINE_KECCAK(keccak_f1600, cell, u64, 64, 24)

// Hashes the message in the first `length` cells, in place. It fits one block, of 9 cells for K512 or 17 for K256.
INLINE void sponge(cell a[25], int length, int block) {
  UNROLL for (int i = 0; i < 25; i++) {
    if (i >= length) a[i] = (u64)(i == length) | (u64)(i == block - 1) << 63;
  }
  keccak_f1600(a);
}
#define K512(a, length) sponge(a, length, 9)
#define K256(a, length) sponge(a, length, 17)
