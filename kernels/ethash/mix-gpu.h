// The mix of Ethash and FishHash on a GPU. It has 32 words, and each of a team's eight members holds four of them.
#pragma once

#include "exchange.h"
#include "tables.h"
#include "team-gpu.h"
#include "words.h"

// This thread's share of one nonce's mix.
typedef struct {
  unit quad;
  // Ethash chooses its pages with the first word of the seed.
  u32 seed_word;
} Mix;

// The mix starts as two copies of the seed. Every thread passes its own seed, and the team takes the one of `owner`.
INLINE Mix start_mix(const u32 seed[16], u32 owner, Exchange exchange) {
  Mix mix;
  UNROLLED(i, 4) {
    const unit own = QUAD(seed[4 * i], seed[4 * i + 1], seed[4 * i + 2], seed[4 * i + 3]);
    const unit quad = quad_from_owner(own, owner, exchange);
    if (i == 0) mix.seed_word = quad.x;
    if (i == 0 || own_member() % 4 == i) mix.quad = quad;
  }
  return mix;
}

// Folds the mix into its digest of eight words, which only `owner` keeps.
INLINE void collect_digest(u32 digest[8], Mix mix, u32 owner, Exchange exchange) {
  const u32 folded = FNV1(FNV1(FNV1(mix.quad.x, mix.quad.y), mix.quad.z), mix.quad.w);
  hand_digest_to_owner(digest, folded, owner, exchange);
}
