// The mix of Ethash and FishHash on a CPU. Its 32 words are two vectors.
#pragma once

#include "platform.h"
#include "tables.h"
#include "words.h"

typedef union {
  unit part[2];
  u32 word[32];
} Mix;

// The mix starts as two copies of the seed.
INLINE void start_mix(Mix *mix, unit seed) { mix->part[0] = mix->part[1] = seed; }

// Folds every four neighbouring words into one. Both halves of the result hold that digest of eight words.
INLINE unit digest_of(const Mix *mix) {
  const unit even = (unit)(mix->part[0].even, mix->part[1].even), odd = (unit)(mix->part[0].odd, mix->part[1].odd);
  const uint8 digest = FNV1(FNV1(FNV1(even.even, odd.even), even.odd), odd.odd);
  return (unit)(digest, digest);
}
