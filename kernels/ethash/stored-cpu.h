// How the honest kernels get their pages on a CPU: from the stored dataset. A thread takes IN_FLIGHT nonces in turn,
// and prefetches each one's next page while it works on the others.
#pragma once

#include "loads.h"
#include "parts.h"
#include "tables.h"

INLINE void prefetch_page(GLOBAL const unit *page) {
  UNROLLED(i, ITEMS_PER_PAGE) prefetch_as(LOAD_FLAVOUR, page + i);
}

// Starts to fetch a page, and returns its address.
INLINE GLOBAL const unit *request_page(const Dataset *dataset, u32 number) {
  GLOBAL const unit *page = item_at(dataset, number * ITEMS_PER_PAGE);
  prefetch_page(page);
  return page;
}
