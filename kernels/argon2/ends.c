// The first and the last kernel of a hash.

// Both hash a length of 4 bytes ahead of whole words. Oclgrind cannot run what two shifts would compile to.
#ifdef __CUDACC__
#define ACROSS(earlier, later) ((later) << 32 | (earlier) >> 32)
#else
#define ACROSS(earlier, later) upsample((u32)(later), (u32)((earlier) >> 32))
#endif

// A thread writes one of the first two blocks of one lane.
KERNEL void start_hashes(DATASET_PARAMETERS, u64 bytes_each, u32 kib, Header salt, u64 first_nonce, u32 count) {
  const Dataset memory = DATASET_FROM_PARAMETERS;
  const u32 hash = OWN_LANE / (2 * LANES), lane = OWN_LANE / 2 % LANES, column = OWN_LANE % 2;
  if (hash >= count) return;
  const u64 nonce = first_nonce + hash;
  u64 h[8], m[16] = {(u64)32 << 32 | LANES, (u64)PASSES << 32 | kib, (u64)TYPE << 32 | 0x13, nonce << 32 | 8, ACROSS(nonce, (u64)32)};
  UNROLLED(i, 4) m[5 + i] = (u64)salt.word[2 * i + 1] << 32 | salt.word[2 * i];
  blake2b(h, 64, m, 80);

  m[0] = h[0] << 32 | 8 * BLOCK_WORDS;
  UNROLLED(i, 7) m[1 + i] = ACROSS(h[i], h[1 + i]);
  m[8] = ACROSS(h[7], (u64)column), m[9] = lane;
  GLOBAL u64 *block = (GLOBAL u64 *)memory_of(&memory, bytes_each, hash) + (u64)block_number(slice_of(kib, 0), lane, column) * BLOCK_WORDS;
  // Each digest overwrites the second half of the one before.
  NO_UNROLL for (u32 word = 0; word + 8 <= BLOCK_WORDS; word += 4) {
    blake2b(h, 64, m, word == 0 ? 76 : 64);
    UNROLLED(i, 8) block[PLACE_OF(word + i)] = m[i] = h[i];
    m[8] = m[9] = 0;
  }
}

// A thread hashes the digest's length and the xor of the last blocks of one hash.
KERNEL void finish_hashes(GLOBAL u64 *out, DATASET_PARAMETERS, u64 bytes_each, u32 kib, u32 first_place, u32 count) {
  const Dataset memory = DATASET_FROM_PARAMETERS;
  if (OWN_LANE >= count) return;
  GLOBAL const u64 *words = (GLOBAL const u64 *)memory_of(&memory, bytes_each, OWN_LANE);
  u64 h[8], before = (u64)32 << 32;
  blake2b_start(h, 32);
  NO_UNROLL for (u32 row = 0; row <= 8; row++) {
    u64 m[16] = {0};
    NO_UNROLL for (u32 lane = 0; lane < LANES && row < 8; lane++) {
      GLOBAL const u64 *last = words + (u64)block_before(slice_of(kib, 0), lane, 0) * BLOCK_WORDS;
      UNROLLED(i, 16) m[i] ^= last[PLACE_OF(16 * row + i)];
    }
    UNROLLED(i, 16) {
      const u64 word = m[i];
      m[i] = ACROSS(before, word), before = word;
    }
    blake2b_block(h, m, min(128 * row + 128, 1028u), row == 8);
  }
  UNROLLED(i, 4) out[(u64)(first_place + OWN_LANE) * 4 + i] = h[i];
}
