// Computes dataset items from the cache table on a CPU.
#pragma once

#include "cells.h"
#include "keccak.h"
#include "loads.h"
#include "modulus.h"
#include "tables.h"

// A core works on this many items in turn, so that one item's row arrives while it mixes the others.
#define ITEMS_AT_ONCE 64
// Sixteen items form a set, whose next rows are computed together in one vector.
#define SET 16

typedef union {
  unit all;
  u32 word[16];
  u64 pair[8];
} Item;

// Replaces each item with its Keccak-512. It takes eight at a time, so it also hashes up to seven items past `count`.
NOINLINE void hash_items(Item items[ITEMS_AT_ONCE], u32 count) {
  NO_UNROLL
  for (Item *eight = items; eight < items + count; eight += 8) {
    cell a[25];
    UNROLLED(i, 8) a[i] = as_ulong8(eight[i].all);
    transpose_cells(a);
    keccak_512(a, 8);
    transpose_cells(a);
    UNROLLED(i, 8) eight[i].all = as_uint16(a[i]);
  }
}

// A number for each item.
typedef union {
  uint16 of_set[ITEMS_AT_ONCE / SET];
  u32 of[ITEMS_AT_ONCE];
} Numbers;

#ifdef __AVX512F__

// Keeps only the odd or only the even words of some pairs of vectors, which leaves one vector for each pair.
INLINE void halve(unit x[SET], u32 pairs, bool odd) {
  if (odd) {
    UNROLLED(i, SET / 2) x[i] = i < pairs ? (unit)(x[2 * i].odd, x[2 * i + 1].odd) : x[i];
    // Without this empty instruction, the compiler would compute both branches and then select one.
    ASM volatile("");
  } else {
    UNROLLED(i, SET / 2) x[i] = i < pairs ? (unit)(x[2 * i].even, x[2 * i + 1].even) : x[i];
  }
}

// Returns word w of each item of a set. `copies` has the same items in registers, and is overwritten.
INLINE uint16 word_of_each(const Item set[SET], unit copies[SET], u32 w) {
  halve(copies, 8, w & 1);
  halve(copies, 4, w & 2);
  halve(copies, 2, w & 4);
  halve(copies, 1, w & 8);
  return copies[0];
}

#else

// Narrower registers cannot hold a set, so its words are read from memory.
INLINE uint16 word_of_each(const Item set[SET], unit copies[SET], u32 w) {
  Item words;
  UNROLLED(i, SET) words.word[i] = set[i].word[w];
  return words.all;
}

#endif

// Computes the `count` items whose numbers are in `index`. The rest of the last set gets item 0.
NOINLINE void compute_items(Item items[ITEMS_AT_ONCE], const u32 index[ITEMS_AT_ONCE], u32 count, CacheTable cache) {
  const u64 sets = (count + SET - 1) / SET;
  Numbers number;
  // `volatile` passes the rows' numbers through memory, which is cheaper than extracting each from its vector.
  volatile Numbers parent;
  EACH(n, sets * SET) {
    number.of[n] = n < count ? index[n] : 0;
    items[n].all = cache.rows[modulo(number.of[n], cache.count)];
    items[n].word[0] ^= number.of[n];
  }
  hash_items(items, count);
  EACH(n, sets * SET) parent.of[n] = modulo(FNV1(number.of[n], items[n].word[0]), cache.count);
  NO_UNROLL
  for (u32 next = 1; next <= PARENTS; next++) {
    // While one set mixes its rows in, it prefetches those of the set that is half a round away.
    NO_UNROLL
    for (u64 set = 0, later = sets / 2; set < sets; set++, later = later + 1 < sets ? later + 1 : 0) {
      unit mixed[SET];
      UNROLLED(i, SET) {
        prefetch_as(PREFETCH_TO_L1, cache.rows + parent.of[later * SET + i]);
        Item *item = items + set * SET + i;
        item->all = mixed[i] = FNV1(item->all, cache.rows[parent.of[set * SET + i]]);
      }
      const uint16 words = word_of_each(items + set * SET, mixed, next % 16);
      parent.of_set[set] = modulo_each(FNV1(number.of_set[set] ^ next, words), cache.count);
    }
  }
  hash_items(items, count);
}
