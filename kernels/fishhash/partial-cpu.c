// FishHash on a CPU, with only the first `stored_pages` of the dataset stored.
#include "blake3.h"
#include "mix-cpu.h"
#include "partial-cpu.h"
#include "steps-cpu.h"
#include "threads.h"

// Writes the hashes of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL uint8 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                        GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                        GLOBAL unit *part7, u32 part_shift, u32 stored_pages, GLOBAL const unit *cache_rows,
                        u32 cache_size, u32 cache_reciprocal, u32 page_count, u32 page_reciprocal, LongHeader header,
                        u64 first_nonce, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  const u32 first = thread_start();
  if (first >= count) return;
  word after_header[16], seeds[NONCES_PER_THREAD];
  Mix mix[NONCES_PER_THREAD];
  // A round's pages arrive one by one, so the first two wait here.
  unit held[NONCES_PER_THREAD][2][ITEMS_PER_PAGE];
  u32 reads_done[NONCES_PER_THREAD];

  absorb_header(after_header, &header);
  NO_UNROLL
  for (u32 n = 0; n < NONCES_PER_THREAD; n += 16)
    start_sixteen(seeds + n, mix + n, after_header, &header, first_nonce + first + n);

  Queues queues;
  Walk walk = start_walk(&queues, &dataset, stored_pages, cache);
  EACH(n, NONCES_PER_THREAD) {
    reads_done[n] = 0;
    request_or_queue(&walk, n, page_number(mix + n, 0, pages));
  }
  while (is_walking(&walk)) {
    const u32 turns = begin_turns(&walk);
    EACH(turn, turns) {
      const u32 n = queues.ready[turn], which = reads_done[n] % 3;
      GLOBAL const unit *page = queues.page[n];
      if (which < 2) {
        UNROLLED(i, 2) held[n][which][i] = page[i];
      } else {
        UNROLLED(i, 2) mix[n].part[i] = after_round(mix[n].part[i], held[n][0][i], held[n][1][i], page[i]);
      }
      if (++reads_done[n] < READS) request_or_queue(&walk, n, page_number(mix + n, reads_done[n] % 3, pages));
    }
  }

  NO_UNROLL
  for (u32 n = 0; n < NONCES_PER_THREAD && first + n < count; n += 16)
    finish_sixteen(out + first + n, seeds + n, mix + n);
}
