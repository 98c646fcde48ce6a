// The shortcut: each read's items are computed from the cache. load-stored.h explains the names.

typedef Cache Table;
#define TABLE_PARAMETERS CACHE_PARAMETERS
#define TABLE_FROM_PARAMETERS CACHE_FROM_PARAMETERS
#undef IN_FLIGHT

#ifdef SHAPE_CPU

#define IN_FLIGHT (ITEMS_AT_ONCE / ITEMS_PER_READ)

typedef struct { Item items[ITEMS_AT_ONCE]; u32 index[ITEMS_AT_ONCE]; } Reads;

INLINE void request(Reads *reads, u32 n, const Table *table, u32 number) {
  UNROLL for (u32 i = 0; i < ITEMS_PER_READ; i++) reads->index[n * ITEMS_PER_READ + i] = number * ITEMS_PER_READ + i;
}

INLINE void complete(Reads *reads, const Table *table) { compute_items(reads->items, reads->index, *table); }

INLINE unit item_of(const Reads *reads, u32 n, u32 i) { return reads->items[n * ITEMS_PER_READ + i].all; }

#else

// A team computes 8 items at once, one for each member, and hands them over in shared memory. Half of KawPow's team
// only repeats the other half, since the registers would not hold more nonces.
#define IN_FLIGHT (8 / ITEMS_PER_READ)

// Left to itself, the assembler would spill to fit more groups.
#ifdef __CUDACC__
#undef KERNEL
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE, 1)
#endif

INLINE void compute_quads(unit quads[IN_FLIGHT], const Table *table, const u32 numbers[IN_FLIGHT], u32 quad, IN_SHARED unit *items) {
  u32 number = numbers[0];
  EACH(n, IN_FLIGHT) number = MEMBER % 8 / ITEMS_PER_READ == n ? numbers[n] : number;
  const Item item = compute_item(number * ITEMS_PER_READ + MEMBER % ITEMS_PER_READ, *table);
  EACH(i, 4) items[4 * THREAD_IN_GROUP + i] = quad_of(&item, i);
  SYNC();
  EACH(n, IN_FLIGHT) quads[n] = items[4 * (THREAD_IN_GROUP - MEMBER) + n * TEAM + quad];
  SYNC();
}

#define DECLARE_READS SHARED unit computed_items[4 * GROUP_SIZE]
#define READ_QUADS(quads, table, numbers, quad) compute_quads(quads, table, numbers, quad, computed_items)
// One copy of the items' code is enough.
#define UNROLL_READS NO_UNROLL

#endif
