// The two BLAKE3 hashes of FishHash. Each message is one chunk. A CPU takes sixteen at once.

#ifdef SHAPE_CPU
typedef uint16 word;
#else
typedef u32 word;
#endif

typedef struct { u32 word[43]; } LongHeader;

#define BLAKE3_START {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}
#define FIRST_BLOCK 1u
// The last block of the only chunk is also the root.
#define LAST_BLOCK 10u

// Takes the chaining value in the first half of `v`, and leaves 64 bytes of output. It uses up the message.
INLINE void blake3_block(word v[16], word m[16], u32 bytes, u32 flags) {
  const u32 start[8] = BLAKE3_START;
  word before[8];
  UNROLLED(i, 8) {
    before[i] = v[i] = flags & FIRST_BLOCK ? (word)start[i] : v[i];
    v[8 + i] = i < 4 ? start[i] : i < 6 ? 0u : i == 6 ? bytes : flags;
  }
  UNROLLED(round, 7) {
    UNROLLED(g, 8) {
      const u32 a = g % 4, b = 4 + (g + g / 4) % 4, c = 8 + (g + g / 4 * 2) % 4, d = 12 + (g + g / 4 * 3) % 4;
      UNROLLED(second, 2) {
        v[a] += v[b] + m[2 * g + second];
        v[d] = ROTATED(v[d] ^ v[a], second ? 24 : 16, 32);
        v[c] += v[d];
        v[b] = ROTATED(v[b] ^ v[c], second ? 25 : 20, 32);
      }
    }
    // Each digit is the number of the word that takes its place in the next round.
    word moved[16];
    UNROLLED(i, 16) moved[i] = m[0x263a704d1bc59ef8 >> (60 - 4 * i) & 15];
    UNROLLED(i, 16) m[i] = moved[i];
  }
  UNROLLED(i, 8) v[i] ^= v[8 + i], v[8 + i] ^= before[i];
}

// The first two blocks hold no nonce.
INLINE void absorb_header(word v[16], const LongHeader *header) {
  UNROLLED(block, 2) {
    word m[16];
    UNROLLED(i, 16) m[i] = header->word[16 * block + i];
    blake3_block(v, m, 64, block == 0 ? FIRST_BLOCK : 0);
  }
}

// Turns what absorb_header left into the seed.
INLINE void absorb_nonce(word v[16], const LongHeader *header, word high, word low) {
  word m[16];
  UNROLLED(i, 16) m[i] = i < 11 ? (word)header->word[32 + i % 11] : i == 11 ? BYTES_SWAPPED(high) : i == 12 ? BYTES_SWAPPED(low) : (word)0u;
  blake3_block(v, m, 52, LAST_BLOCK);
}

// The hash is the first half of `v`. It uses up the seed.
INLINE void final_hash(word v[16], word seed[16], const word digest[8]) {
  word m[16];
  blake3_block(v, seed, 64, FIRST_BLOCK);
  UNROLLED(i, 16) m[i] = i < 8 ? digest[i % 8] : (word)0u;
  blake3_block(v, m, 32, LAST_BLOCK);
}
