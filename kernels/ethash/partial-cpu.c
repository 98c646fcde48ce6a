// Ethash on a CPU, with only the first `stored_pages` of the dataset stored.
#include "mix-cpu.h"
#include "partial-cpu.h"
#include "steps-cpu.h"
#include "threads.h"

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL unit *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                        GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                        GLOBAL unit *part7, u32 part_shift, u32 stored_pages, GLOBAL const unit *cache_rows,
                        u32 cache_size, u32 cache_reciprocal, u32 page_count, u32 page_reciprocal, Header header,
                        u64 first_nonce, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  const u32 first = thread_start();
  if (first >= count) return;
  cell seeds[NONCES_PER_THREAD];
  Mix mix[NONCES_PER_THREAD];
  u32 seed_word[NONCES_PER_THREAD], reads_done[NONCES_PER_THREAD];

  NO_UNROLL
  for (u32 n = 0; n < NONCES_PER_THREAD; n += 8)
    start_eight(seeds + n, mix + n, seed_word + n, &header, first_nonce + first + n);

  Queues queues;
  Walk walk = start_walk(&queues, &dataset, stored_pages, cache);
  EACH(n, NONCES_PER_THREAD) {
    reads_done[n] = 0;
    request_or_queue(&walk, n, page_number(mix + n, seed_word[n], 0, pages));
  }
  while (is_walking(&walk)) {
    const u32 turns = begin_turns(&walk);
    EACH(turn, turns) {
      const u32 n = queues.ready[turn];
      absorb_page(mix + n, queues.page[n]);
      if (++reads_done[n] < READS) request_or_queue(&walk, n, page_number(mix + n, seed_word[n], reads_done[n], pages));
    }
  }

  NO_UNROLL
  for (u32 n = 0; n < NONCES_PER_THREAD && first + n < count; n += 8) finish_eight(out + first + n, seeds + n, mix + n);
}
