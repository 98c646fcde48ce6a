// FishHash on a CPU, with the whole dataset stored.
#include "blake3.h"
#include "mix-cpu.h"
#include "steps-cpu.h"
#include "stored-cpu.h"
#include "threads.h"

#if IN_FLIGHT % 16 != 0 || NONCES_PER_THREAD % IN_FLIGHT != 0 || DELAY < 0 || DELAY > IN_FLIGHT
#error \
    "FishHash on a CPU needs an IN_FLIGHT that is a multiple of 16 and divides lanes_per_thread, and a DELAY from 0 to that"
#endif

// Starts to fetch the three pages of nonce n's next round.
INLINE void request_round(GLOBAL const unit *page[3][IN_FLIGHT], u32 n, const Mix *mix, const Dataset *dataset,
                          Modulus pages) {
  UNROLLED(which, 3) page[which][n] = request_page(dataset, page_number(mix + n, which, pages));
}

// Writes the hashes of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL uint8 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                        GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                        GLOBAL unit *part7, u32 part_shift, u32 page_count, u32 page_reciprocal, LongHeader header,
                        u64 first_nonce, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Modulus pages = {page_count, page_reciprocal};
  word after_header[16];
  absorb_header(after_header, &header);

  for (u32 first = thread_start(); first < thread_end(count); first += IN_FLIGHT) {
    word seeds[IN_FLIGHT];
    Mix mix[IN_FLIGHT];
    GLOBAL const unit *page[3][IN_FLIGHT];

    NO_UNROLL
    for (u32 n = 0; n < IN_FLIGHT; n += 16) {
      start_sixteen(seeds + n, mix + n, after_header, &header, first_nonce + first + n);
      EACH(i, 16) request_round(page, n + i, mix, &dataset, pages);
    }

    NO_UNROLL
    for (u32 next = 1; next <= ROUNDS; next++) {
      EACH(n, IN_FLIGHT) {
        absorb_pages(mix + n, page[0][n], page[1][n], page[2][n]);
        // A prefetch for this nonce would wait for its multiplications, so the prefetches lag DELAY nonces behind.
        if (next < ROUNDS && n >= DELAY) request_round(page, n - DELAY, mix, &dataset, pages);
      }
      if (next < ROUNDS) {
        EACH(n, DELAY) request_round(page, IN_FLIGHT - DELAY + n, mix, &dataset, pages);
      }
    }

    NO_UNROLL
    for (u32 n = 0; n < IN_FLIGHT && first + n < count; n += 16) finish_sixteen(out + first + n, seeds + n, mix + n);
  }
}
