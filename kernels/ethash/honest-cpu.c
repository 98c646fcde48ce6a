// Ethash on a CPU, with the whole dataset stored.
#include "mix-cpu.h"
#include "steps-cpu.h"
#include "stored-cpu.h"
#include "threads.h"

#if IN_FLIGHT % 8 != 0 || NONCES_PER_THREAD % IN_FLIGHT != 0
#error "Ethash on a CPU needs an IN_FLIGHT that is a multiple of 8, and divides lanes_per_thread"
#endif

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL unit *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                        GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                        GLOBAL unit *part7, u32 part_shift, u32 page_count, u32 page_reciprocal, Header header,
                        u64 first_nonce, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Modulus pages = {page_count, page_reciprocal};
  for (u32 first = thread_start(); first < thread_end(count); first += IN_FLIGHT) {
    cell seeds[IN_FLIGHT];
    Mix mix[IN_FLIGHT];
    u32 seed_word[IN_FLIGHT];
    GLOBAL const unit *page[IN_FLIGHT];

    NO_UNROLL
    for (u32 n = 0; n < IN_FLIGHT; n += 8) {
      start_eight(seeds + n, mix + n, seed_word + n, &header, first_nonce + first + n);
      EACH(i, 8) page[n + i] = request_page(&dataset, page_number(mix + n + i, seed_word[n + i], 0, pages));
    }

    NO_UNROLL
    for (u32 next = 1; next <= READS; next++) {
      EACH(n, IN_FLIGHT) {
        absorb_page(mix + n, page[n]);
        if (next < READS) page[n] = request_page(&dataset, page_number(mix + n, seed_word[n], next, pages));
      }
    }

    NO_UNROLL
    for (u32 n = 0; n < IN_FLIGHT && first + n < count; n += 8) finish_eight(out + first + n, seeds + n, mix + n);
  }
}
