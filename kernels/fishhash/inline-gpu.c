// FishHash on a GPU, with no dataset: every page is computed when it is read.
#include "exchange.h"
#include "mix-gpu.h"
#include "recompute-gpu.h"
#include "steps-gpu.h"
#include "team-gpu.h"

// Writes the hashes of `count` nonces.
LARGE_KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, GLOBAL const unit *cache_rows, u32 cache_size,
                                                u32 cache_reciprocal, u32 page_count, u32 page_reciprocal,
                                                LongHeader header, u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  SHARED unit handover[HANDOVER_QUADS];
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  u32 seed[16], digest[8] = {0};
  compute_seed(seed, &header, first_nonce + thread_in_launch());

  NO_UNROLL
  for (u32 owner = 0; owner < TEAM; owner += PAGES_AT_ONCE) {
    Mix mix[PAGES_AT_ONCE];
    UNROLLED(n, PAGES_AT_ONCE) mix[n] = start_mix(seed, owner + n, exchange);
    ROLLED(round, ROUNDS) {
      // compute_quads is too long to unroll, and an index would move the quads to the stack. So each page arrives in c,
      // and moves on to b and then to a.
      unit a[PAGES_AT_ONCE], b[PAGES_AT_ONCE], c[PAGES_AT_ONCE];
      UNROLLED(n, PAGES_AT_ONCE) b[n] = c[n] = mix[n].quad;
      ROLLED(which, 3) {
        u32 numbers[PAGES_AT_ONCE];
        UNROLLED(n, PAGES_AT_ONCE) {
          a[n] = b[n];
          b[n] = c[n];
          numbers[n] = page_number(mix[n], which, pages, exchange);
        }
        compute_quads(c, &cache, numbers, own_member(), exchange, handover);
      }
      UNROLLED(n, PAGES_AT_ONCE) mix[n].quad = after_round(mix[n].quad, a[n], b[n], c[n]);
    }
    UNROLLED(n, PAGES_AT_ONCE) collect_digest(digest, mix[n], owner + n, exchange);
  }

  finish_hash(out, seed, digest, count);
}
