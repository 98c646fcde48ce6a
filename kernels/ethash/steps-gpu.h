// The steps of an Ethash hash on a GPU, which its three programs share. team-gpu.h explains who does which.
#pragma once

#include "exchange.h"
#include "keccak.h"
#include "mix-gpu.h"
#include "modulus.h"
#include "team-gpu.h"
#include "threads.h"
#include "words.h"

#define READS 64

INLINE void compute_seed(u32 seed[16], const Header *header, u64 nonce) {
  cell a[25];
  UNROLLED(i, 4) a[i] = join_words(header->word[2 * i], header->word[2 * i + 1]);
  a[4] = nonce;
  keccak_512(a, 5);
  UNROLLED(i, 8) {
    seed[2 * i] = (u32)a[i];
    seed[2 * i + 1] = (u32)(a[i] >> 32);
  }
}

// Returns the page of read number `read`. One word of the mix chooses it, so the member with that word tells the
// others.
INLINE u32 page_number(Mix mix, u32 read, Modulus pages, Exchange exchange) {
  return from_member(modulo(FNV1(read ^ mix.seed_word, word_of(mix.quad, read % 4)), pages), read / 4 % TEAM, exchange);
}

INLINE void absorb_page(Mix *mix, unit quad) { mix->quad = fnv_quads(mix->quad, quad); }

// Writes the final hash and the mix digest of this thread's nonce, unless the thread is past `count`.
INLINE void finish_hash(GLOBAL unit *out, const u32 seed[16], const u32 digest[8], u32 count) {
  cell a[25];
  u32 hash[8];
  UNROLLED(i, 8) a[i] = join_words(seed[2 * i], seed[2 * i + 1]);
  UNROLLED(i, 4) a[8 + i] = join_words(digest[2 * i], digest[2 * i + 1]);
  keccak_256(a, 12);
  UNROLLED(i, 4) {
    hash[2 * i] = (u32)a[i];
    hash[2 * i + 1] = (u32)(a[i] >> 32);
  }
  if (thread_in_launch() < count) write_hash_and_digest(out + (u64)thread_in_launch() * 4, hash, digest);
}
