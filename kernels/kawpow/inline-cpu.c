// KawPow on a CPU, with no dataset: every page is computed when it is read.
#include "operations.h"
#include "recompute-cpu.h"
#include "steps-cpu.h"
#include "threads.h"

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL u32 *out, GLOBAL const u32 *l1, GLOBAL const unit *cache_rows, u32 cache_size,
                        u32 cache_reciprocal, u32 page_count, u32 page_reciprocal, Header header, u64 first_nonce,
                        u32 count) {
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  for (u32 first = thread_start(); first < thread_end(count); first += 16) {
    Sixteen nonces;
    start_sixteen(&nonces, &header, first_nonce + first);

    NO_UNROLL
    for (u32 done = 0; done < 16; done += PAGES_AT_ONCE) {
      word r[PAGES_AT_ONCE][REGISTERS];
      ComputedPages computed;
      EACH(n, PAGES_AT_ONCE) start_registers(r[n], &nonces, done + n);
      ROLLED(round, ROUNDS) {
        EACH(n, PAGES_AT_ONCE) order_page(&computed, n, page_number(r[n], round, pages));
        compute_pages(&computed, PAGES_AT_ONCE, cache);
        EACH(n, PAGES_AT_ONCE) run_program(r[n], l1, computed_page(&computed, n), round);
      }
      EACH(n, PAGES_AT_ONCE) collect_digest(&nonces, done + n, r[n]);
    }

    finish_sixteen(out + (u64)first * 16, &nonces);
  }
}
