// Computes a dataset item from the cache table in one thread of a GPU.
#pragma once

#include "keccak.h"
#include "modulus.h"
#include "tables.h"
#include "words.h"

typedef struct {
  u32 word[16];
} Item;

// Replaces the item with its Keccak-512.
INLINE void hash_item(Item *item) {
  cell a[25];
  UNROLLED(i, 8) a[i] = join_words(item->word[2 * i], item->word[2 * i + 1]);
  keccak_512(a, 8);
  UNROLLED(i, 8) {
    item->word[2 * i] = (u32)a[i];
    item->word[2 * i + 1] = (u32)(a[i] >> 32);
  }
}

// Mixes one row of the cache table into the item. The row's number is `choice` modulo the number of rows.
INLINE void absorb_row(Item *item, CacheTable cache, u32 choice) {
  GLOBAL const unit *row = cache.rows + (u64)modulo(choice, cache.count) * UNITS_PER_ITEM;
  UNROLLED(i, 4) {
    const unit quad = READ_ONLY(row + i);
    u32 *word = item->word + 4 * i;
    word[0] = FNV1(word[0], quad.x);
    word[1] = FNV1(word[1], quad.y);
    word[2] = FNV1(word[2], quad.z);
    word[3] = FNV1(word[3], quad.w);
  }
}

INLINE Item compute_item(u32 index, CacheTable cache) {
  // Mixing a row into zeros copies the row.
  Item item = {{0}};
  absorb_row(&item, cache, index);
  item.word[0] ^= index;
  hash_item(&item);
  NO_UNROLL
  for (u32 first = 0; first < PARENTS; first += 16) {
    UNROLLED(j, 16) absorb_row(&item, cache, FNV1(index ^ (first + j), item.word[j]));
  }
  hash_item(&item);
  return item;
}

INLINE unit quad_of(const Item *item, u32 i) {
  return QUAD(item->word[4 * i], item->word[4 * i + 1], item->word[4 * i + 2], item->word[4 * i + 3]);
}
