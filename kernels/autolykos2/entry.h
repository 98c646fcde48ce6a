// Computes an entry of the table. An entry is a number of 31 bytes, held in four 64-bit words with the lowest first.
#pragma once

#include "blake2b.h"
#include "cells.h"
#include "numbers.h"
#include "words.h"

// The message is the entry's index and the block's height in 4 bytes each, and the numbers 0 to 1023 in 8 bytes each.
#define ENTRY_MESSAGE_BYTES 8200u
#define LAST_ENTRY_BLOCK 64

INLINE void compute_entry(cell entry[4], cell index, u32 height) {
  cell h[8];
  blake2b_start(h, DIGEST_BYTES);
  NO_UNROLL
  for (u32 block = 0; block <= LAST_ENTRY_BLOCK; block++) {
    cell m[16];
    UNROLLED(i, 16) {
      const u32 number = block < LAST_ENTRY_BLOCK || i == 0 ? 16 * block + i - 1 : 0;
      m[i] = (u64)SWAP_BYTES(number) << 32;
    }
    if (block == 0) m[0] = swapped(index << 32 | height);
    blake2b_block(h, m, min(BLAKE2B_BLOCK_BYTES * block + BLAKE2B_BLOCK_BYTES, ENTRY_MESSAGE_BYTES),
                  block == LAST_ENTRY_BLOCK);
  }
  // The entry is the digest without its first byte.
  UNROLLED(i, 4) entry[i] = swapped(h[3 - i]);
  entry[3] &= ~(u64)0 >> 8;
}
