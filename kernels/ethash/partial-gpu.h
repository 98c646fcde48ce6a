// How the partial kernels get their pages on a GPU. The first `stored_pages` are stored, and the others are computed.
//
// A miss takes hundreds of dependent reads, so the nonces do not keep step. Each goes on until it misses. When all have
// missed, their pages are computed together. A kernel calls serve_requests until no nonce is left. It declares
//   SHARED u32 votes[TEAMS];
// besides the shared memory that recompute-gpu.h needs.
#pragma once

#include "exchange.h"
#include "loads.h"
#include "parts.h"
#include "recompute-gpu.h"
#include "tables.h"
#include "team-gpu.h"
#include "threads.h"

#define TEAMS (GROUP_SIZE / TEAM)

// Threads that exchange words must all take the same branches, so they vote. Returns nonzero if any of them passes
// nonzero. They are the warp where compute_quads needs only shuffles, and otherwise the whole group.
INLINE u32 vote_any(u32 mine, volatile IN_SHARED u32 *votes) {
#if defined(SHAPE_CUDA) && THREADS_PER_ROW == 4
  return __any_sync(WHOLE_WARP, mine);
#elif defined(SHAPE_NVIDIA) && THREADS_PER_ROW == 4
  u32 any;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                   : "=r"(any)
                   : "r"(mine));
  return any;
#elif defined(INTEL_CPU_RUNTIME) && __OPENCL_C_VERSION__ >= 200
  // With a vote through local memory, this runtime (2026.2) vectorizes the kernel's loop into one that never ends.
  return work_group_any(mine);
#else
  if (own_member() == 0) votes[thread_in_group() / TEAM] = mine;
  sync_group();
  u32 any = 0;
  UNROLLED(team, TEAMS) any |= votes[team];
  sync_group();
  return any;
#endif
}

typedef struct {
  Dataset dataset;
  u32 stored_pages;
  CacheTable cache;
} Tables;

// What each of a team's nonces wants next.
typedef struct {
  u32 page[PAGES_AT_ONCE];
  // Which quad of the page this thread takes.
  u32 quad[PAGES_AT_ONCE];
  // Bit n says that nonce n has reads left, and that its next page is stored.
  u32 unfinished, hits;
} Requests;

INLINE void add_request(Requests *requests, u32 n, bool unfinished, u32 page, u32 quad, const Tables *tables) {
  // All the finished nonces compute page 0, which costs the memory nothing.
  requests->page[n] = unfinished ? page : 0;
  requests->quad[n] = quad;
  requests->unfinished |= (u32)unfinished << n;
  requests->hits |= (u32)(unfinished && page < tables->stored_pages) << n;
}

typedef struct {
  // Bit n says that nonce n has got its quad.
  u32 nonces;
  // Zero once all the threads that vote together have finished.
  u32 go_on;
} Served;

// Loads the quads that are stored. If none is, computes all of them.
INLINE Served serve_requests(unit quads[PAGES_AT_ONCE], PRIVATE const Requests *requests, const Tables *tables,
                             Exchange exchange, IN_SHARED unit *handover, IN_SHARED u32 *votes) {
  UNROLLED(n, PAGES_AT_ONCE) {
    if (requests->hits >> n & 1)
      quads[n] = load_quad(item_at(&tables->dataset, requests->page[n] * ITEMS_PER_PAGE) + requests->quad[n]);
  }
  const u32 any_hit = vote_any(requests->hits, votes);
  const u32 go_on = vote_any(requests->unfinished, votes);
  if (go_on && !any_hit) {
    compute_quads(quads, &tables->cache, requests->page, own_member(), exchange, handover);
    UNROLLED(n, PAGES_AT_ONCE) quads[n] = quad_from_member(quads[n], requests->quad[n], exchange);
  }
  const Served served = {any_hit ? requests->hits : requests->unfinished, go_on};
  return served;
}
