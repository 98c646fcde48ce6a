// KawPow on a CPU, with only the first `stored_pages` of the dataset stored.
#include "operations.h"
#include "partial-cpu.h"
#include "steps-cpu.h"
#include "threads.h"

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL u32 *out, GLOBAL const u32 *l1, GLOBAL unit *part0, GLOBAL unit *part1,
                        GLOBAL unit *part2, GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5,
                        GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift, u32 stored_pages,
                        GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal, u32 page_count,
                        u32 page_reciprocal, Header header, u64 first_nonce, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const Modulus pages = {page_count, page_reciprocal};
  for (u32 first = thread_start(); first < thread_end(count); first += 16) {
    Sixteen nonces;
    word r[16][REGISTERS];
    u32 rounds_done[16];
    start_sixteen(&nonces, &header, first_nonce + first);
    EACH(n, 16) start_registers(r[n], &nonces, n);

    Queues queues;
    Walk walk = start_walk(&queues, &dataset, stored_pages, cache);
    EACH(n, 16) {
      rounds_done[n] = 0;
      request_or_queue(&walk, n, page_number(r[n], 0, pages));
    }
    while (is_walking(&walk)) {
      const u32 turns = begin_turns(&walk);
      EACH(turn, turns) {
        const u32 n = queues.ready[turn];
        run_program(r[n], l1, queues.page[n], rounds_done[n]);
        if (++rounds_done[n] < ROUNDS) request_or_queue(&walk, n, page_number(r[n], rounds_done[n], pages));
      }
    }

    EACH(n, 16) collect_digest(&nonces, n, r[n]);
    finish_sixteen(out + (u64)first * 16, &nonces);
  }
}
