// Ethash on a CPU, with no dataset: every page is computed when it is read.
#include "mix-cpu.h"
#include "recompute-cpu.h"
#include "steps-cpu.h"
#include "threads.h"

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL unit *out, GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal,
                        u32 page_count, u32 page_reciprocal, Header header, u64 first_nonce, u32 count) {
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  for (u32 first = thread_start(); first < thread_end(count); first += PAGES_AT_ONCE) {
    cell seeds[PAGES_AT_ONCE];
    Mix mix[PAGES_AT_ONCE];
    u32 seed_word[PAGES_AT_ONCE];
    ComputedPages computed;

    NO_UNROLL
    for (u32 n = 0; n < PAGES_AT_ONCE; n += 8)
      start_eight(seeds + n, mix + n, seed_word + n, &header, first_nonce + first + n);

    ROLLED(read, READS) {
      EACH(n, PAGES_AT_ONCE) order_page(&computed, n, page_number(mix + n, seed_word[n], read, pages));
      compute_pages(&computed, PAGES_AT_ONCE, cache);
      EACH(n, PAGES_AT_ONCE) absorb_page(mix + n, computed_page(&computed, n));
    }

    NO_UNROLL
    for (u32 n = 0; n < PAGES_AT_ONCE; n += 8) finish_eight(out + first + n, seeds + n, mix + n);
  }
}
