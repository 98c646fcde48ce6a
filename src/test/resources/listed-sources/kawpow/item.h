// Computes dataset items from the cache.

#ifdef SHAPE_CPU

// A core hides the cache's latency by taking this many items in turn.
#define ITEMS_AT_ONCE 32

typedef union { unit all; u32 word[16]; u64 pair[8]; } Item;

// K512 of each item, in place, and of those that round their count up to eights.
NOINLINE void hash_items(Item items[ITEMS_AT_ONCE], u32 count) {
  NO_UNROLL for (Item *eight = items; eight < items + count; eight += 8) {
    cell a[25];
    UNROLL for (int i = 0; i < 8; i++) a[i] = as_ulong8(eight[i].all);
    transpose_cells(a);
    K512(a, 8);
    transpose_cells(a);
    UNROLL for (int i = 0; i < 8; i++) eight[i].all = as_uint16(a[i]);
  }
}

NOINLINE void compute_items(Item items[ITEMS_AT_ONCE], const u32 index[ITEMS_AT_ONCE], u32 count, Cache cache) {
  u32 parent[ITEMS_AT_ONCE];
  EACH(n, count) items[n].all = cache.rows[modulo(index[n], cache.count)], items[n].word[0] ^= index[n];
  hash_items(items, count);
  EACH(n, count) parent[n] = modulo(FNV1(index[n], items[n].word[0]), cache.count);
  NO_UNROLL for (u32 next = 1; next <= PARENTS; next++) EACH(n, count) {
    items[n].all = FNV1(items[n].all, cache.rows[parent[n]]);
    parent[n] = modulo(FNV1(index[n] ^ next, items[n].word[next % 16]), cache.count);
    PREFETCH_AS(1, cache.rows + parent[n]);
  }
  hash_items(items, count);
}

#else

typedef struct { u32 word[16]; } Item;

INLINE void hash_item(Item *item) {
  cell a[25];
  UNROLL for (int i = 0; i < 8; i++) a[i] = (u64)item->word[2 * i + 1] << 32 | item->word[2 * i];
  K512(a, 8);
  UNROLL for (int i = 0; i < 8; i++) item->word[2 * i] = (u32)a[i], item->word[2 * i + 1] = (u32)(a[i] >> 32);
}

INLINE void absorb_row(Item *item, GLOBAL const unit *row) {
  UNROLL for (int i = 0; i < 4; i++) {
    unit quad = READ_ONLY(row + i);
    u32 *word = item->word + 4 * i;
    word[0] = FNV1(word[0], quad.x), word[1] = FNV1(word[1], quad.y), word[2] = FNV1(word[2], quad.z), word[3] = FNV1(word[3], quad.w);
  }
}

INLINE Item compute_item(u32 index, Cache cache) {
  // Absorbing into zeros copies.
  Item item = {{0}};
  absorb_row(&item, cache.rows + (u64)modulo(index, cache.count) * 4);
  item.word[0] ^= index;
  hash_item(&item);
  NO_UNROLL for (u32 first = 0; first < PARENTS; first += 16) {
    UNROLL for (u32 j = 0; j < 16; j++) absorb_row(&item, cache.rows + (u64)modulo(FNV1(index ^ (first + j), item.word[j]), cache.count) * 4);
  }
  hash_item(&item);
  return item;
}

INLINE unit quad_of(const Item *item, int i) { return QUAD(item->word[4 * i], item->word[4 * i + 1], item->word[4 * i + 2], item->word[4 * i + 3]); }

#endif
