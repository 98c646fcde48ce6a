// KawPow on a CPU, with the whole dataset stored.
#include "operations.h"
#include "steps-cpu.h"
#include "stored-cpu.h"
#include "threads.h"

#if 16 % IN_FLIGHT != 0
#error "KawPow on a CPU needs an IN_FLIGHT that divides 16"
#endif

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL u32 *out, GLOBAL const u32 *l1, GLOBAL unit *part0, GLOBAL unit *part1,
                        GLOBAL unit *part2, GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5,
                        GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift, u32 page_count, u32 page_reciprocal,
                        Header header, u64 first_nonce, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Modulus pages = {page_count, page_reciprocal};
  for (u32 first = thread_start(); first < thread_end(count); first += 16) {
    Sixteen nonces;
    start_sixteen(&nonces, &header, first_nonce + first);

    NO_UNROLL
    for (u32 done = 0; done < 16; done += IN_FLIGHT) {
      word r[IN_FLIGHT][REGISTERS];
      GLOBAL const unit *page[IN_FLIGHT];
      EACH(n, IN_FLIGHT) start_registers(r[n], &nonces, done + n);
      EACH(n, IN_FLIGHT) page[n] = request_page(&dataset, page_number(r[n], 0, pages));
      ROLLED(round, ROUNDS) {
        EACH(n, IN_FLIGHT) {
          run_program(r[n], l1, page[n], round);
          if (round + 1 < ROUNDS) page[n] = request_page(&dataset, page_number(r[n], round + 1, pages));
        }
      }
      EACH(n, IN_FLIGHT) collect_digest(&nonces, done + n, r[n]);
    }

    finish_sixteen(out + (u64)first * 16, &nonces);
  }
}
