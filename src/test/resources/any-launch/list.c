// The example's second stage as a found list of each kind.

#include "common.h"

#ifdef __CUDACC__
#define NEXT(count) atomicAdd((u32 *)(count), 1)
#else
#define NEXT(count) atomic_inc(count)
#endif

KERNEL void walk(GLOBAL volatile u32 *out, GLOBAL const u32 *scratch, u64 first_nonce, u64 target) {
  u64 state = first_nonce + THREAD;
#ifdef STOPS
  if (out[0]) return;
#endif
  for (int round = 0; round < ROUNDS; round++) state = next_state(state, scratch + THREAD * WORDS);
#ifdef TARGET
  target = TARGET;
#endif
  if (state > target) return;
  u32 low = (u32)first_nonce + THREAD;
#if defined(UNBOUNDED)
  out[1 + NEXT(out)] = low;
#elif defined(COUNT_LAST)
  out[NEXT(out + 63)] = THREAD;
#elif defined(WRAPS)
  out[1 + NEXT(out) % 4] = THREAD + 1;
  if (out[0] > 4) out[0] = 0;
#elif defined(ONE_SLOT)
  out[0] = THREAD;
#else
  out[1 + NEXT(out) % 4] = low << 24 | (low & 0xff00) << 8 | (low >> 8 & 0xff00) | low >> 24;
#endif
}
