// How the shortcuts get their pages on a CPU: by computing them from the cache table, PAGES_AT_ONCE at a time.
#pragma once

#include "item-cpu.h"
#include "tables.h"

#define PAGES_AT_ONCE (ITEMS_AT_ONCE / ITEMS_PER_PAGE)

typedef struct {
  Item items[ITEMS_AT_ONCE];
  u32 index[ITEMS_AT_ONCE];
} ComputedPages;

// Says which page is to be computed in that slot.
INLINE void order_page(ComputedPages *pages, u32 slot, u32 number) {
  UNROLLED(i, ITEMS_PER_PAGE) pages->index[slot * ITEMS_PER_PAGE + i] = number * ITEMS_PER_PAGE + i;
}

// Computes the pages of the first `slots` slots.
INLINE void compute_pages(PRIVATE ComputedPages *pages, u32 slots, CacheTable cache) {
  compute_items(pages->items, pages->index, slots * ITEMS_PER_PAGE, cache);
}

// A CPU has one address space, so a computed page can be handed out like a stored one.
INLINE GLOBAL const unit *computed_page(const ComputedPages *pages, u32 slot) {
  return (GLOBAL const unit *)(size_t)(pages->items + slot * ITEMS_PER_PAGE);
}
