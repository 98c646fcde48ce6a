// KawPow on a GPU, with the whole dataset stored.
#include "exchange.h"
#include "operations.h"
#include "steps-gpu.h"
#include "stored-gpu.h"
#include "team-gpu.h"

// The program uses its page last, so its other steps could cover the load's latency. But NVIDIA's assembler moves the
// use up to the load, where the thread then waits. EARLY_LOAD prevents that with two fences that never run. It also
// caps the kernel at 64 registers, which keeps 32 warps resident.
#ifndef EARLY_LOAD
#define EARLY_LOAD 0
#endif
#if EARLY_LOAD
#define HASH_KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE, IN_FLIGHT > 1 ? 1 : 1024 / GROUP_SIZE)
#else
#define HASH_KERNEL KERNEL
#endif

// Writes the final hash and the mix digest of `count` nonces, which is even.
HASH_KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, GLOBAL const u32 *stored_l1, GLOBAL unit *part0,
                                               GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                                               GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                                               GLOBAL unit *part7, u32 part_shift, u32 page_count, u32 page_reciprocal,
                                               Header header, u64 first_nonce, u32 count) {
  SHARED u32 exchange[EXCHANGE_WORDS];
  SHARED u32 l1[L1_WORDS];
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const Modulus pages = {page_count, page_reciprocal};
  const bool never = EARLY_LOAD && (count & 1);
  u32 state[25], digest[8] = {0};
  start_hash(state, l1, stored_l1, &header, first_nonce + thread_in_launch());

  NO_UNROLL
  for (u32 owner = 0; owner < TEAM; owner += IN_FLIGHT) {
    u32 r[IN_FLIGHT][REGISTERS];
    UNROLLED(n, IN_FLIGHT) start_registers(r[n], state, owner + n, exchange);
    ROLLED(round, ROUNDS) {
      unit quads[IN_FLIGHT];
      u32 numbers[IN_FLIGHT];
      UNROLLED(n, IN_FLIGHT) numbers[n] = page_number(r[n], round, pages, exchange);
      load_quads(quads, &dataset, numbers, own_quad(round));
      fence(never);
      UNROLLED(n, IN_FLIGHT) run_program(r[n], l1, quads[n], never);
    }
    UNROLLED(n, IN_FLIGHT) collect_digest(digest, r[n], owner + n, exchange);
  }

  finish_hash(out, state, digest, count);
}
