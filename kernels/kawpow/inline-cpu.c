// KawPow on a CPU, with no dataset: every page is computed when it is read.
#include "operations.h"
#include "recompute-cpu.h"
#include "steps-cpu.h"
#include "threads.h"

#if PAGES_AT_ONCE < 16
#error "this kernel computes one page for each of 16 nonces at once"
#endif

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL u32 *out, GLOBAL const u32 *l1, GLOBAL const unit *cache_rows, u32 cache_size,
                        u32 cache_reciprocal, u32 page_count, u32 page_reciprocal, Header header, u64 first_nonce,
                        u32 count) {
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  for (u32 first = thread_start(); first < thread_end(count); first += 16) {
    Sixteen nonces;
    word r[16][REGISTERS];
    ComputedPages computed;
    start_sixteen(&nonces, &header, first_nonce + first);
    EACH(n, 16) start_registers(r[n], &nonces, n);

    ROLLED(round, ROUNDS) {
      EACH(n, 16) order_page(&computed, n, page_number(r[n], round, pages));
      compute_pages(&computed, 16, cache);
      EACH(n, 16) run_program(r[n], l1, computed_page(&computed, n), round);
    }

    EACH(n, 16) collect_digest(&nonces, n, r[n]);
    finish_sixteen(out + (u64)first * 16, &nonces);
  }
}
