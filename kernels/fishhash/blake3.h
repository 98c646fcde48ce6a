// The two BLAKE3 hashes of FishHash: the seed, from the header and the nonce, and the final hash. Each message fits one
// of BLAKE3's chunks.
#pragma once

#include "platform.h"
#include "words.h"

// A CPU hashes sixteen messages at once, one in each element of a vector.
#ifdef SHAPE_CPU
typedef uint16 word;
#else
typedef u32 word;
#endif

// FishHash's header has 172 bytes.
typedef struct {
  u32 word[43];
} LongHeader;

// BLAKE3's flags for a block.
#define CHUNK_START 1u
#define CHUNK_END 2u
#define ROOT 8u

// Compresses one block. Takes the chaining value in the first half of `v`, and leaves 64 bytes of output in all of `v`.
// It overwrites the message.
INLINE void blake3_block(word v[16], word m[16], u32 bytes, u32 flags) {
  const u32 iv[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  word before[8];
  UNROLLED(i, 8) {
    before[i] = v[i] = flags & CHUNK_START ? (word)iv[i] : v[i];
    v[8 + i] = i < 4 ? iv[i] : i < 6 ? 0u : i == 6 ? bytes : flags;
  }
  UNROLLED(round, 7) {
    // The function G mixes the four columns of v, and then its four diagonals.
    UNROLLED(g, 8) {
      const u32 a = g % 4, b = 4 + (g + g / 4) % 4, c = 8 + (g + g / 4 * 2) % 4, d = 12 + (g + g / 4 * 3) % 4;
      UNROLLED(second, 2) {
        v[a] += v[b] + m[2 * g + second];
        v[d] = ROTATE_LEFT(v[d] ^ v[a], second ? 24 : 16, 32);
        v[c] += v[d];
        v[b] = ROTATE_LEFT(v[b] ^ v[c], second ? 25 : 20, 32);
      }
    }
    // Permutes the message. Hex digit i is the number of the word that moves to place i.
    word moved[16];
    UNROLLED(i, 16) moved[i] = m[0x263a704d1bc59ef8 >> (60 - 4 * i) & 15];
    UNROLLED(i, 16) m[i] = moved[i];
  }
  UNROLLED(i, 8) {
    v[i] ^= v[8 + i];
    v[8 + i] ^= before[i];
  }
}

// Hashes the header's first two blocks, which are the same for every nonce.
INLINE void absorb_header(word v[16], const LongHeader *header) {
  UNROLLED(block, 2) {
    word m[16];
    UNROLLED(i, 16) m[i] = header->word[16 * block + i];
    blake3_block(v, m, 64, block == 0 ? CHUNK_START : 0);
  }
}

// Turns the state that absorb_header left into the seed. The last block is the header's last 11 words and the nonce,
// which is big-endian.
INLINE void absorb_nonce(word v[16], const LongHeader *header, word high, word low) {
  word m[16];
  UNROLLED(i, 11) m[i] = header->word[32 + i];
  m[11] = SWAP_BYTES(high);
  m[12] = SWAP_BYTES(low);
  m[13] = m[14] = m[15] = 0u;
  blake3_block(v, m, 52, CHUNK_END | ROOT);
}

// Hashes the seed and the mix digest into the first half of `v`. It overwrites the seed.
INLINE void final_hash(word v[16], word seed[16], const word digest[8]) {
  word m[16];
  blake3_block(v, seed, 64, CHUNK_START);
  UNROLLED(i, 16) m[i] = i < 8 ? digest[i % 8] : (word)0u;
  blake3_block(v, m, 32, CHUNK_END | ROOT);
}
