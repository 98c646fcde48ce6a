// KawPow on a GPU, with no dataset: every page is computed when it is read.
#include "exchange.h"
#include "operations.h"
#include "recompute-gpu.h"
#include "steps-gpu.h"
#include "team-gpu.h"

// Writes the final hash and the mix digest of `count` nonces.
LARGE_KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, GLOBAL const u32 *stored_l1,
                                                GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal,
                                                u32 page_count, u32 page_reciprocal, Header header, u64 first_nonce,
                                                u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  SHARED unit handover[HANDOVER_QUADS];
  SHARED u32 l1[L1_WORDS];
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  u32 state[25], digest[8] = {0};
  start_hash(state, l1, stored_l1, &header, first_nonce + thread_in_launch());

  NO_UNROLL
  for (u32 owner = 0; owner < TEAM; owner += PAGES_AT_ONCE) {
    u32 r[PAGES_AT_ONCE][REGISTERS];
    UNROLLED(n, PAGES_AT_ONCE) start_registers(r[n], state, owner + n, exchange);
    ROLLED(round, ROUNDS) {
      unit quads[PAGES_AT_ONCE];
      u32 numbers[PAGES_AT_ONCE];
      UNROLLED(n, PAGES_AT_ONCE) numbers[n] = page_number(r[n], round, pages, exchange);
      compute_quads(quads, &cache, numbers, own_quad(round), exchange, handover);
      UNROLLED(n, PAGES_AT_ONCE) run_program(r[n], l1, quads[n], false);
    }
    UNROLLED(n, PAGES_AT_ONCE) collect_digest(digest, r[n], owner + n, exchange);
  }

  finish_hash(out, state, digest, count);
}
