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

// Without shuffles, from_member costs two barriers, and PoCL takes minutes to compile a loop with hundreds of them. So
// the next two functions then pass all their words between one pair of barriers, in the team's part of `exchange`.
INLINE Exchange words_of_team(Exchange exchange) { return exchange + (thread_in_group() - own_member()); }

// Returns the quad of the member that owns the nonce. The whole team must name the same owner.
INLINE unit quad_from_owner(unit mine, u32 owner, Exchange exchange) {
#ifdef HAS_SHUFFLES
  return quad_from_member(mine, owner, exchange);
#else
  const Exchange words = words_of_team(exchange);
  if (own_member() == owner) {
    UNROLLED(i, 4) words[i] = word_of(mine, i);
  }
  sync_group();
  const unit theirs = QUAD(words[0], words[1], words[2], words[3]);
  sync_group();
  return theirs;
#endif
}

// The first eight members each hold one word of a mix digest. Gives all eight to the member that owns the nonce.
INLINE void hand_digest_to_owner(u32 digest[8], u32 own_word, u32 owner, Exchange exchange) {
#ifdef HAS_SHUFFLES
  UNROLLED(k, 8) {
    const u32 word = from_member(own_word, k, exchange);
    if (own_member() == owner) digest[k] = word;
  }
#else
  const Exchange words = words_of_team(exchange);
  words[own_member()] = own_word;
  sync_group();
  if (own_member() == owner) {
    UNROLLED(k, 8) digest[k] = words[k];
  }
  sync_group();
#endif
}

// Writes a nonce's 64 bytes of output: its final hash, and then its mix digest.
INLINE void write_hash_and_digest(GLOBAL unit *out, const u32 hash[8], const u32 digest[8]) {
  UNROLLED(i, 2) {
    out[i] = QUAD(hash[4 * i], hash[4 * i + 1], hash[4 * i + 2], hash[4 * i + 3]);
    out[i + 2] = QUAD(digest[4 * i], digest[4 * i + 1], digest[4 * i + 2], digest[4 * i + 3]);
  }
}
