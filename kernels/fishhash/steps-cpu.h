// The steps of a FishHash hash on a CPU, which its three programs share. The tables and the mix are Ethash's. BLAKE3
// takes sixteen nonces at once.
#pragma once

#include "blake3.h"
#include "mix-cpu.h"
#include "modulus.h"
#include "tables.h"
#include "transpose.h"
#include "words.h"

// Each round reads three pages.
#define ROUNDS 32
#define READS (3 * ROUNDS)

DEFINE_TRANSPOSE(transpose_words, word, 16)

// Starts the hashes of sixteen nonces. `after_header` is from absorb_header, and seeds[i] gets word i of their seeds.
INLINE void start_sixteen(word seeds[16], Mix mix[16], const word after_header[16], const LongHeader *header,
                          u64 first_nonce) {
  const ulong16 nonces = first_nonce + (ulong16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  word v[16];
  UNROLLED(i, 8) v[i] = after_header[i];
  absorb_nonce(v, header, convert_uint16(nonces >> 32), convert_uint16(nonces));
  UNROLLED(i, 16) seeds[i] = v[i];
  transpose_words(v);
  UNROLLED(i, 16) start_mix(mix + i, v[i]);
}

// Returns the first, second or third page of a round.
INLINE u32 page_number(const Mix *mix, u32 which, Modulus pages) { return modulo(mix->word[4 * which], pages); }

// Returns half of the mix after a round, given the same half of each of the round's three pages.
INLINE unit after_round(unit mix, unit a, unit b, unit c) {
  return as_uint16(as_ulong8(a) * as_ulong8(FNV1(mix, b)) + as_ulong8(c ^ mix));
}

INLINE void absorb_pages(Mix *mix, GLOBAL const unit *a, GLOBAL const unit *b, GLOBAL const unit *c) {
  UNROLLED(i, 2) mix->part[i] = after_round(mix->part[i], a[i], b[i], c[i]);
}

// Writes the hashes of sixteen nonces.
INLINE void finish_sixteen(GLOBAL uint8 *out, const word seeds[16], const Mix mix[16]) {
  word seed[16], digests[16], v[16];
  UNROLLED(i, 16) {
    digests[i] = digest_of(mix + i);
    seed[i] = seeds[i];
  }
  transpose_words(digests);
  final_hash(v, seed, digests);
  transpose_words(v);
  UNROLLED(i, 16) out[i] = v[i].lo;
}
