// How a GPU's threads cooperate in Ethash, KawPow and FishHash.
//
// Each thread owns one nonce, and computes its seed and its final hash alone. In between, a team of neighbouring
// threads works through its members' nonces together, a few at a time. Each member loads one quad of every page, so
// that the team's loads merge into one request. Threads past the launch's `count` must not leave early, since their
// teams need them.
#pragma once

#include "exchange.h"
#include "tables.h"
#include "threads.h"
#include "words.h"

#define TEAM (READ_BYTES / 16)

INLINE u32 own_member(void) { return thread_in_group() % TEAM; }

INLINE u32 from_member(u32 mine, u32 member, Exchange exchange) { return from_team(mine, member, TEAM, exchange); }

INLINE unit quad_from_member(unit mine, u32 member, Exchange exchange) {
  return QUAD(from_member(mine.x, member, exchange), from_member(mine.y, member, exchange),
              from_member(mine.z, member, exchange), from_member(mine.w, member, exchange));
}

INLINE u32 word_of(unit quad, u32 i) { return i == 0 ? quad.x : i == 1 ? quad.y : i == 2 ? quad.z : quad.w; }

INLINE unit fnv_quads(unit a, unit b) { return QUAD(FNV1(a.x, b.x), FNV1(a.y, b.y), FNV1(a.z, b.z), FNV1(a.w, b.w)); }

// The first eight members each hold one word of a mix digest. Gives all eight to the member that owns the nonce.
INLINE void hand_digest_to_owner(u32 digest[8], u32 own_word, u32 owner, Exchange exchange) {
  UNROLLED(k, 8) {
    const u32 word = from_member(own_word, k, exchange);
    if (own_member() == owner) digest[k] = word;
  }
}

// Writes a nonce's 64 bytes of output: its final hash, and then its mix digest.
INLINE void write_hash_and_digest(GLOBAL unit *out, const u32 hash[8], const u32 digest[8]) {
  UNROLLED(i, 2) {
    out[i] = QUAD(hash[4 * i], hash[4 * i + 1], hash[4 * i + 2], hash[4 * i + 3]);
    out[i + 2] = QUAD(digest[4 * i], digest[4 * i + 1], digest[4 * i + 2], digest[4 * i + 3]);
  }
}
