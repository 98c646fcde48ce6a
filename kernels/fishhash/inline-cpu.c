// FishHash on a CPU, with no dataset: every page is computed when it is read.
#include "blake3.h"
#include "mix-cpu.h"
#include "recompute-cpu.h"
#include "steps-cpu.h"
#include "threads.h"

#if PAGES_AT_ONCE != 16
#error "this kernel computes one page for each of 16 nonces at once"
#endif

// Writes the hashes of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL uint8 *out, GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal,
                        u32 page_count, u32 page_reciprocal, LongHeader header, u64 first_nonce, u32 count) {
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  word after_header[16];
  absorb_header(after_header, &header);

  for (u32 first = thread_start(); first < thread_end(count); first += 16) {
    word seeds[16];
    Mix mix[16];
    ComputedPages computed[3];
    start_sixteen(seeds, mix, after_header, &header, first_nonce + first);

    ROLLED(round, ROUNDS) {
      UNROLLED(which, 3) {
        EACH(n, 16) order_page(computed + which, n, page_number(mix + n, which, pages));
        compute_pages(computed + which, 16, cache);
      }
      EACH(n, 16)
        absorb_pages(mix + n, computed_page(computed, n), computed_page(computed + 1, n),
                     computed_page(computed + 2, n));
    }

    finish_sixteen(out + first, seeds, mix);
  }
}
