// How the honest kernels get their pages on a GPU: from the stored dataset, for IN_FLIGHT nonces at once.
#pragma once

#include "loads.h"
#include "parts.h"
#include "tables.h"
#include "team-gpu.h"

#if TEAM % IN_FLIGHT != 0
#error "a GPU shape needs an IN_FLIGHT that divides the team"
#endif

// Loads quad number `quad` of each of the pages whose numbers are given.
INLINE void load_quads(unit quads[IN_FLIGHT], const Dataset *dataset, const u32 numbers[IN_FLIGHT], u32 quad) {
  GLOBAL const unit *at[IN_FLIGHT];
  // Choosing among the parts takes longer than the mixing, so a dataset in one buffer skips it.
  if (__builtin_expect(is_in_one_buffer(dataset), 1)) {
    UNROLLED(n, IN_FLIGHT) at[n] = dataset->part[0] + quad + (u64)numbers[n] * TEAM;
  } else {
    UNROLLED(n, IN_FLIGHT) at[n] = item_at(dataset, numbers[n] * ITEMS_PER_PAGE) + quad;
  }
  UNROLLED(n, IN_FLIGHT) quads[n] = load_quad(at[n]);
}
