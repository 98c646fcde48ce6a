// The first and the last kernel of an Argon2 hash, in every shape. mix_memory runs between them.
#pragma once

#define BLAKE2B_IS_RARE
#include "blake2b.h"
#include "layout.h"
#include "parts.h"
#include "threads.h"
#include "words.h"

#define VERSION 0x13
// The password is the nonce, and the salt is the header.
#define PASSWORD_BYTES 8
#define SALT_BYTES 32
#define TAG_BYTES 32

// Returns the upper half of one word followed by the lower half of the next. Argon2 hashes a length of 4 bytes ahead of
// its data, which moves every word by half.
INLINE u64 across(u64 earlier, u64 later) {
#ifdef __CUDACC__
  return later << 32 | earlier >> 32;
#else
  // Oclgrind cannot run the instruction that two shifts would compile to.
  return upsample((u32)later, (u32)(earlier >> 32));
#endif
}

// Each thread writes one of the first two blocks of one lane of one hash.
KERNEL void start_hashes(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                         GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift,
                         u64 bytes_each, u32 kib, Header salt, u64 first_nonce, u32 count) {
  const Dataset memory = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const u32 hash = thread_in_launch() / (2 * LANES), lane = thread_in_launch() / 2 % LANES,
            column = thread_in_launch() % 2;
  if (hash >= count) return;

  // The RFC's H0, a hash of the parameters, the password and the salt.
  const u64 nonce = first_nonce + hash;
  u64 h[8];
  u64 m[16] = {join_words(LANES, TAG_BYTES), join_words(kib, PASSES), join_words(VERSION, TYPE),
               nonce << 32 | PASSWORD_BYTES, across(nonce, SALT_BYTES)};
  UNROLLED(i, 4) m[5 + i] = join_words(salt.word[2 * i], salt.word[2 * i + 1]);
  blake2b(h, 64, m, 80);

  // The RFC's H', which stretches H0, the column and the lane to a whole block.
  m[0] = h[0] << 32 | 8 * BLOCK_WORDS;
  UNROLLED(i, 7) m[1 + i] = across(h[i], h[1 + i]);
  m[8] = across(h[7], column);
  m[9] = lane;
  GLOBAL u64 *block = (GLOBAL u64 *)memory_of(&memory, bytes_each, hash) +
                      (u64)block_number(slice_of(kib, 0), lane, column) * BLOCK_WORDS;
  // Each digest is the next message, and overwrites the second half of the digest before it.
  NO_UNROLL
  for (u32 first = 0; first + 8 <= BLOCK_WORDS; first += 4) {
    blake2b(h, 64, m, first == 0 ? 76 : 64);
    UNROLLED(i, 8) block[place_of(first + i)] = m[i] = h[i];
    m[8] = m[9] = 0;
  }
}

// Each thread writes the tag of one hash: a hash of the tag's length and of the xor of the lanes' last blocks.
KERNEL void finish_hashes(GLOBAL u64 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                          GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                          GLOBAL unit *part7, u32 part_shift, u64 bytes_each, u32 kib, u32 first_place, u32 count) {
  const Dataset memory = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  if (thread_in_launch() >= count) return;
  GLOBAL const u64 *words = (GLOBAL const u64 *)memory_of(&memory, bytes_each, thread_in_launch());
  u64 h[8], before = (u64)TAG_BYTES << 32;
  blake2b_start(h, TAG_BYTES);
  // Each row of the block is a block of BLAKE2b. A ninth holds the 4 bytes that the length has pushed out.
  NO_UNROLL
  for (u32 row = 0; row <= 8; row++) {
    u64 m[16] = {0};
    NO_UNROLL
    for (u32 lane = 0; lane < LANES && row < 8; lane++) {
      GLOBAL const u64 *last = words + (u64)block_before(slice_of(kib, 0), lane, 0) * BLOCK_WORDS;
      UNROLLED(i, 16) m[i] ^= last[place_of(16 * row + i)];
    }
    UNROLLED(i, 16) {
      const u64 current = m[i];
      m[i] = across(before, current);
      before = current;
    }
    blake2b_block(h, m, min(BLAKE2B_BLOCK_BYTES * row + BLAKE2B_BLOCK_BYTES, 4u + 8 * BLOCK_WORDS), row == 8);
  }
  UNROLLED(i, 4) out[(u64)(first_place + thread_in_launch()) * 4 + i] = h[i];
}
