// FishHash on a CPU, with no dataset: every page is computed when it is read.
#include "blake3.h"
#include "mix-cpu.h"
#include "recompute-cpu.h"
#include "steps-cpu.h"
#include "threads.h"

// Writes the hashes of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL uint8 *out, GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal,
                        u32 page_count, u32 page_reciprocal, LongHeader header, u64 first_nonce, u32 count) {
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  word after_header[16];
  absorb_header(after_header, &header);

  for (u32 first = thread_start(); first < thread_end(count); first += PAGES_AT_ONCE) {
    word seeds[PAGES_AT_ONCE];
    Mix mix[PAGES_AT_ONCE];
    ComputedPages computed[3];
    NO_UNROLL
    for (u32 n = 0; n < PAGES_AT_ONCE; n += 16)
      start_sixteen(seeds + n, mix + n, after_header, &header, first_nonce + first + n);

    ROLLED(round, ROUNDS) {
      UNROLLED(which, 3) {
        EACH(n, PAGES_AT_ONCE) order_page(computed + which, n, page_number(mix + n, which, pages));
        compute_pages(computed + which, PAGES_AT_ONCE, cache);
      }
      EACH(n, PAGES_AT_ONCE)
        absorb_pages(mix + n, computed_page(computed, n), computed_page(computed + 1, n),
                     computed_page(computed + 2, n));
    }

    NO_UNROLL
    for (u32 n = 0; n < PAGES_AT_ONCE; n += 16) finish_sixteen(out + first + n, seeds + n, mix + n);
  }
}
