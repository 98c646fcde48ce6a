// What both shortcuts share: their table is the cache, and a GPU's team computes its reads together.

typedef Cache Table;
#define TABLE_FROM_PARAMETERS CACHE_FROM_PARAMETERS
// These settings are for the honest kernel.
#undef IN_FLIGHT
#undef EARLY_LOAD

#ifndef SHAPE_CPU

// A team computes 8 items at once.
#define IN_FLIGHT (8 / ITEMS_PER_READ)

#ifdef __CUDACC__
#undef KERNEL
#define KERNEL LARGE_KERNEL
#endif

#define QUAD_FROM(quad, member) QUAD(FROM_MEMBER((quad).x, member), FROM_MEMBER((quad).y, member), FROM_MEMBER((quad).z, member), FROM_MEMBER((quad).w, member))

#if THREADS_PER_ROW == 4

// Four neighbours work on the same IN_FLIGHT items, and each keeps one quad of every item, so that a cache row is one
// request of 64 bytes. `place` is the number of the thread's quad, and HOLDER(p) the neighbour whose place is p.
#define HOLDER(p) (MEMBER ^ place ^ (p))

// Keccak needs an item in one thread, so the neighbour at place n collects item n, hashes it and deals it out again.
INLINE void hash_quads(unit quads[IN_FLIGHT], u32 place) {
  Item item;
  EACH(n, IN_FLIGHT) EACH(p, 4) {
    const unit quad = QUAD_FROM(quads[n], HOLDER(p));
    u32 *word = item.word + 4 * p;
    if (n == 0 || n == place) word[0] = quad.x, word[1] = quad.y, word[2] = quad.z, word[3] = quad.w;
  }
  hash_item(&item);
  EACH(n, IN_FLIGHT) EACH(p, 4) {
    const unit quad = QUAD_FROM(quad_of(&item, p), HOLDER(n));
    if (p == 0 || p == place) quads[n] = quad;
  }
}

INLINE void compute_quads(unit quads[IN_FLIGHT], const Table *table, const u32 numbers[IN_FLIGHT], u32 quad) {
  const u32 place = quad % 4;
  GLOBAL const unit *column = table->rows + place;
  u32 index[IN_FLIGHT];
  EACH(n, IN_FLIGHT) {
    index[n] = numbers[n] * ITEMS_PER_READ + quad / 4;
    quads[n] = READ_ONLY(column + (u64)modulo(index[n], table->count) * 4);
    if (place == 0) quads[n].x ^= index[n];
  }
  hash_quads(quads, place);
  NO_UNROLL for (u32 first = 0; first < PARENTS; first += 4) EACH(i, 4) {
    unit row[IN_FLIGHT];
    EACH(n, IN_FLIGHT) {
      const u32 parent = modulo(FNV1(index[n] ^ (first + i), word_of(quads[n], i)), table->count);
      row[n] = READ_ONLY(column + (u64)FROM_MEMBER(parent, HOLDER(first / 4 % 4)) * 4);
    }
    EACH(n, IN_FLIGHT) quads[n] = fnv_quads(quads[n], row[n]);
  }
  hash_quads(quads, place);
}

#define DECLARE_READS
#define READ_QUADS compute_quads

#else

// Each member computes a whole item, and hands it over in shared memory. Half of KawPow's team only repeats the other
// half, since the registers would not hold more nonces.
INLINE void compute_quads(unit quads[IN_FLIGHT], const Table *table, const u32 numbers[IN_FLIGHT], u32 quad, IN_SHARED unit *items) {
  // A plain choice would become an index, which puts the numbers on the stack.
  u32 number = 0;
  EACH(n, IN_FLIGHT) number += (1u << MEMBER % 8 / ITEMS_PER_READ >> n & 1u) * numbers[n];
  const Item item = compute_item(number * ITEMS_PER_READ + MEMBER % ITEMS_PER_READ, *table);
  EACH(i, 4) items[4 * THREAD_IN_GROUP + i] = quad_of(&item, i);
  SYNC();
  EACH(n, IN_FLIGHT) quads[n] = items[4 * (THREAD_IN_GROUP - MEMBER) + n * TEAM + quad];
  SYNC();
}

#define DECLARE_READS SHARED unit computed_items[4 * GROUP_SIZE]
#define READ_QUADS(quads, table, numbers, quad) compute_quads(quads, table, numbers, quad, computed_items)

#endif

// One copy of the items' code is enough.
#define UNROLL_READS NO_UNROLL

#endif
