// The steps of a FishHash hash on a GPU, which its three programs share. The tables, the teams and the mix are
// Ethash's.
#pragma once

#include "blake3.h"
#include "exchange.h"
#include "mix-gpu.h"
#include "modulus.h"
#include "team-gpu.h"
#include "threads.h"
#include "words.h"

// Each round reads three pages.
#define ROUNDS 32
#define READS (3 * ROUNDS)

INLINE void compute_seed(u32 seed[16], const LongHeader *header, u64 nonce) {
  absorb_header(seed, header);
  absorb_nonce(seed, header, (u32)(nonce >> 32), (u32)nonce);
}

// Returns the first, second or third page of a round. Words 0, 4 and 8 of the mix choose them, and those are the first
// words of members 0, 1 and 2.
INLINE u32 page_number(Mix mix, u32 which, Modulus pages, Exchange exchange) {
  return from_member(modulo(mix.quad.x, pages), which, exchange);
}

// Returns this thread's quad of the mix after a round, given its quads of the round's three pages.
INLINE unit after_round(unit mix, unit a, unit b, unit c) {
  b = fnv_quads(mix, b);
  const u64 low = join_words(a.x, a.y) * join_words(b.x, b.y) + join_words(c.x ^ mix.x, c.y ^ mix.y);
  const u64 high = join_words(a.z, a.w) * join_words(b.z, b.w) + join_words(c.z ^ mix.z, c.w ^ mix.w);
  return QUAD((u32)low, (u32)(low >> 32), (u32)high, (u32)(high >> 32));
}

// Writes the hash of this thread's nonce, unless the thread is past `count`.
INLINE void finish_hash(GLOBAL unit *out, u32 seed[16], const u32 digest[8], u32 count) {
  u32 hash[16];
  final_hash(hash, seed, digest);
  if (thread_in_launch() < count) {
    UNROLLED(i, 2)
      out[(u64)thread_in_launch() * 2 + i] = QUAD(hash[4 * i], hash[4 * i + 1], hash[4 * i + 2], hash[4 * i + 3]);
  }
}
