// The three BLAKE2b hashes of one nonce in Autolykos: what goes into each, and what is taken from it.
//
//   1. The first hash, of the header and the nonce, chooses one entry of the table.
//   2. The seed, a hash of that entry, the header and the nonce, chooses 32 more entries.
//   3. The final hash is the hash of their sum.
#pragma once

#include "cells.h"
#include "modulus.h"
#include "numbers.h"
#include "words.h"

#define SUMMED_ENTRIES 32

// The lengths of the three messages.
#define FIRST_BYTES 40
#define SEED_BYTES 71
#define SUM_BYTES 32

INLINE void first_message(cell m[16], const Header *header, cell nonce) {
  UNROLLED(i, 16) m[i] = i == 4 ? swapped(nonce) : (cell)0;
  UNROLLED(i, 4) m[i] = join_words(header->word[2 * i], header->word[2 * i + 1]);
}

// Returns the entry that the first hash chooses.
INLINE cell first_index(const cell h[8], Modulus entries) { return swapped(h[3]) % (u64)entries.size; }

// An entry has only 31 bytes, so the header and the nonce move down by one byte.
INLINE void seed_message(cell m[16], const cell entry[4], const Header *header, cell nonce) {
  cell whole[20];
  UNROLLED(i, 4) whole[i] = swapped(entry[3 - i]);
  first_message(whole + 4, header, nonce);
  UNROLLED(i, 16) m[i] = whole[i] >> 8 | whole[i + 1] << 56;
}

// Turns the second digest into the seed, by reading its words as big-endian.
INLINE void to_seed(cell h[8]) {
  UNROLLED(i, 4) h[i] = swapped(h[i]);
}

// Returns the eight bytes of the seed from that byte on, wrapping around at its end.
INLINE cell seed_from(const cell seed[4], u32 byte) {
  const cell here = seed[byte / 8 % 4], next = seed[(byte / 8 + 1) % 4];
  return byte % 8 == 0 ? here : here << (byte % 8 * 8) | next >> (64 - byte % 8 * 8);
}

// Returns the entry that the seed's four bytes from that byte on choose.
INLINE cell index_at(const cell seed[4], u32 byte, Modulus entries) {
  return remainders(seed_from(seed, byte) >> 32, entries);
}

// Rotates the seed by some bytes. A loop that is not unrolled does this in place of passing its counter to index_at,
// which would move the seed out of the registers.
INLINE void rotate_seed(cell seed[4], u32 bytes) {
  cell moved[4];
  UNROLLED(i, 4) moved[i] = seed_from(seed, 8 * i + bytes);
  UNROLLED(i, 4) seed[i] = moved[i];
}

// Column i is the sum of the entries' 32-bit words number i. The carries between the columns are added only here.
INLINE void sum_message(cell m[16], const cell columns[8]) {
  cell carry = 0;
  UNROLLED(i, 16) m[i] = 0;
  UNROLLED(i, 4) {
    const cell low = columns[2 * i] + carry, high = columns[2 * i + 1] + (low >> 32);
    m[3 - i] = swapped(high << 32 | (low & 0xffffffffu));
    carry = high >> 32;
  }
}

// Writes the final hashes of a cell's nonces.
INLINE void write_hashes(GLOBAL uint4 *out, cell h[8]) {
#ifdef SHAPE_CPU
  transpose_cells(h);
  UNROLLED(n, CELL_WIDTH) ((GLOBAL ulong4 *)out)[n] = h[n].lo;
#else
  UNROLLED(i, 2) out[i] = QUAD((u32)h[2 * i], (u32)(h[2 * i] >> 32), (u32)h[2 * i + 1], (u32)(h[2 * i + 1] >> 32));
#endif
}
