// The shortcut: each read's items are computed from the cache. load-stored.h explains the names.

#define TABLE_PARAMETERS CACHE_PARAMETERS

#ifdef SHAPE_CPU

#define IN_FLIGHT (ITEMS_AT_ONCE / ITEMS_PER_READ)

typedef struct { Item items[ITEMS_AT_ONCE]; u32 index[ITEMS_AT_ONCE]; } Reads;

INLINE void request(Reads *reads, u32 n, const Table *table, u32 number) {
  UNROLL for (u32 i = 0; i < ITEMS_PER_READ; i++) reads->index[n * ITEMS_PER_READ + i] = number * ITEMS_PER_READ + i;
}

INLINE void complete(Reads *reads, const Table *table) { compute_items(reads->items, reads->index, ITEMS_AT_ONCE, *table); }

INLINE unit item_of(const Reads *reads, u32 n, u32 i) { return reads->items[n * ITEMS_PER_READ + i].all; }

#endif
