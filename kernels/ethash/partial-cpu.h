// How the partial kernels get their pages on a CPU. The first `stored_pages` are stored, and the others are computed.
//
// A miss takes hundreds of dependent reads, so a thread's nonces do not keep step. Each goes on until it misses, and
// then waits in a queue until there are enough misses to compute together. A kernel calls request_or_queue for each
// nonce's first page. Then, while is_walking, it calls begin_turns, and gives each nonce that is ready one turn: the
// nonce mixes its page in, and calls request_or_queue for its next.
#pragma once

#include "parts.h"
#include "recompute-cpu.h"
#include "stored-cpu.h"
#include "tables.h"
#include "threads.h"

// A nonce goes by its number n within the thread.
typedef struct {
  // Where nonce n's page is, once the nonce is ready.
  GLOBAL const unit *page[NONCES_PER_THREAD];
  // Which page nonce n waits for, after a miss.
  u32 wanted[NONCES_PER_THREAD];
  u32 ready[NONCES_PER_THREAD], missed[NONCES_PER_THREAD];
  ComputedPages computed;
} Queues;

// This is apart from the queues so that it can stay in registers.
typedef struct {
  PRIVATE Queues *queues;
  const Dataset *dataset;
  u32 stored_pages;
  CacheTable cache;
  u32 ready_count, missed_count;
} Walk;

INLINE Walk start_walk(PRIVATE Queues *queues, const Dataset *dataset, u32 stored_pages, CacheTable cache) {
  // hash_items may read slots that hold no page.
  UNROLLED(i, ITEMS_AT_ONCE) queues->computed.items[i].all = 0u;
  const Walk walk = {queues, dataset, stored_pages, cache, 0, 0};
  return walk;
}

INLINE void request_or_queue(Walk *walk, u32 n, u32 number) {
  if (number < walk->stored_pages) {
    walk->queues->page[n] = request_page(walk->dataset, number);
    walk->queues->ready[walk->ready_count++] = n;
  } else {
    walk->queues->wanted[n] = number;
    walk->queues->missed[walk->missed_count++] = n;
  }
}

INLINE bool is_walking(const Walk *walk) { return walk->ready_count + walk->missed_count > 0; }

// Computes missed pages if there are enough of them, or if no nonce is ready. Returns how many nonces in `ready` now
// have a turn. The queue is refilled from its start as they take their turns.
INLINE u32 begin_turns(Walk *walk) {
  PRIVATE Queues *queues = walk->queues;
  if (walk->ready_count == 0 || walk->missed_count >= PAGES_AT_ONCE) {
    const u32 misses = min(walk->missed_count, (u32)PAGES_AT_ONCE);
    walk->missed_count -= misses;
    EACH(slot, misses) {
      const u32 n = queues->missed[walk->missed_count + slot];
      queues->ready[walk->ready_count++] = n;
      queues->page[n] = computed_page(&queues->computed, slot);
      order_page(&queues->computed, slot, queues->wanted[n]);
    }
    compute_pages(&queues->computed, misses, walk->cache);
  }
  const u32 turns = walk->ready_count;
  walk->ready_count = 0;
  return turns;
}
