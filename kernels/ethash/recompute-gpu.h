// How the shortcuts get their pages on a GPU: a team computes them from the cache table, eight items at a time.
//
// The setting THREADS_PER_ROW chooses between two versions of compute_quads. Each gives this thread quad number `quad`
// of each of the pages whose numbers are given. The kernel declares the shared memory that they may need:
//   SHARED unit handover[HANDOVER_QUADS];
#pragma once

#include "exchange.h"
#include "item-gpu.h"
#include "modulus.h"
#include "tables.h"
#include "team-gpu.h"
#include "threads.h"

#define PAGES_AT_ONCE (8 / ITEMS_PER_PAGE)

#if THREADS_PER_ROW == 4

// Four neighbours work on the same items, and each keeps one quad of every item, so that a row of the cache table is
// one request of 64 bytes. A thread's `place` is the number of the quad that it keeps.
#define HANDOVER_QUADS 1

// Returns which member, among this thread's four, has place `wanted`.
INLINE u32 member_with_place(u32 wanted, u32 place) { return own_member() ^ place ^ wanted; }

// Keccak needs a whole item in one thread. So the neighbour with place n collects item n, hashes it and deals it out
// again.
INLINE void hash_quads(unit quads[PAGES_AT_ONCE], u32 place, Exchange exchange) {
  Item item;
  UNROLLED(n, PAGES_AT_ONCE) {
    UNROLLED(p, 4) {
      const unit quad = quad_from_member(quads[n], member_with_place(p, place), exchange);
      u32 *word = item.word + 4 * p;
      if (n == 0 || n == place) word[0] = quad.x, word[1] = quad.y, word[2] = quad.z, word[3] = quad.w;
    }
  }
  hash_item(&item);
  UNROLLED(n, PAGES_AT_ONCE) {
    UNROLLED(p, 4) {
      const unit quad = quad_from_member(quad_of(&item, p), member_with_place(n, place), exchange);
      if (p == 0 || p == place) quads[n] = quad;
    }
  }
}

INLINE void compute_quads(unit quads[PAGES_AT_ONCE], const CacheTable *cache, const u32 numbers[PAGES_AT_ONCE],
                          u32 quad, Exchange exchange, IN_SHARED unit *handover) {
  const u32 place = quad % 4;
  GLOBAL const unit *column = cache->rows + place;
  u32 index[PAGES_AT_ONCE];
  UNROLLED(n, PAGES_AT_ONCE) {
    index[n] = numbers[n] * ITEMS_PER_PAGE + quad / 4;
    quads[n] = READ_ONLY(column + (u64)modulo(index[n], cache->count) * UNITS_PER_ITEM);
    if (place == 0) quads[n].x ^= index[n];
  }
  hash_quads(quads, place, exchange);
  NO_UNROLL
  for (u32 first = 0; first < PARENTS; first += 4) {
    UNROLLED(i, 4) {
      unit row[PAGES_AT_ONCE];
      UNROLLED(n, PAGES_AT_ONCE) {
        // Word first + i of the item chooses the row, so only the neighbour that keeps this word has the right number.
        const u32 guess = modulo(FNV1(index[n] ^ (first + i), word_of(quads[n], i)), cache->count);
        const u32 parent = from_member(guess, member_with_place(first / 4 % 4, place), exchange);
        row[n] = READ_ONLY(column + (u64)parent * UNITS_PER_ITEM);
      }
      UNROLLED(n, PAGES_AT_ONCE) quads[n] = fnv_quads(quads[n], row[n]);
    }
  }
  hash_quads(quads, place, exchange);
}

#else

// Each member computes a whole item, and hands it over in shared memory. In KawPow's team of 16, the second eight only
// repeat the first eight, since the registers would not hold the state of more nonces.
#define HANDOVER_QUADS (4 * GROUP_SIZE)

INLINE void compute_quads(unit quads[PAGES_AT_ONCE], const CacheTable *cache, const u32 numbers[PAGES_AT_ONCE],
                          u32 quad, Exchange exchange, IN_SHARED unit *handover) {
  // This is numbers[own_member() % 8 / ITEMS_PER_PAGE]. Indexing with a variable would move the array to the stack.
  u32 number = 0;
  UNROLLED(n, PAGES_AT_ONCE) number += (1u << own_member() % 8 / ITEMS_PER_PAGE >> n & 1u) * numbers[n];
  const Item item = compute_item(number * ITEMS_PER_PAGE + own_member() % ITEMS_PER_PAGE, *cache);
  UNROLLED(i, 4) handover[4 * thread_in_group() + i] = quad_of(&item, i);
  sync_group();
  UNROLLED(n, PAGES_AT_ONCE) quads[n] = handover[4 * (thread_in_group() - own_member()) + n * TEAM + quad];
  sync_group();
}

#endif
