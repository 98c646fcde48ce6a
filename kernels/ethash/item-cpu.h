// Computes dataset items from the cache table on a CPU.
#pragma once

#include "cells.h"
#include "keccak.h"
#include "loads.h"
#include "modulus.h"
#include "tables.h"

// A core works on this many items in turn, so that one item's row arrives while it mixes the others.
#define ITEMS_AT_ONCE 32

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

// Computes the `count` items whose numbers are in `index`.
NOINLINE void compute_items(Item items[ITEMS_AT_ONCE], const u32 index[ITEMS_AT_ONCE], u32 count, CacheTable cache) {
  u32 parent[ITEMS_AT_ONCE];
  EACH(n, count) {
    items[n].all = cache.rows[modulo(index[n], cache.count)];
    items[n].word[0] ^= index[n];
  }
  hash_items(items, count);
  EACH(n, count) parent[n] = modulo(FNV1(index[n], items[n].word[0]), cache.count);
  NO_UNROLL
  for (u32 next = 1; next <= PARENTS; next++) {
    EACH(n, count) {
      items[n].all = FNV1(items[n].all, cache.rows[parent[n]]);
      parent[n] = modulo(FNV1(index[n] ^ next, items[n].word[next % 16]), cache.count);
      prefetch_as(PREFETCH_TO_L1, cache.rows + parent[n]);
    }
  }
  hash_items(items, count);
}
