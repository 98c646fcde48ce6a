// Not a hash: each digest just shows what the kernel was given.
#include "../put.h"

#ifdef __CUDACC__
namespace {
__device__ unsigned from_set_up;
}
#define KEEP(value) from_set_up = value
#define KEPT from_set_up
#else
#define KEEP(value)
#define KEPT FROM_OPTION
#endif

// Right only on a buffer that no earlier header has touched.
KERNEL void prepare(GLOBAL unsigned *midstate, unsigned header) {
  *midstate ^= header;
  KEEP(FROM_OPTION);
}

KERNEL void digest(GLOBAL byte *digests, GLOBAL const byte *loaded, GLOBAL const byte *cache, GLOBAL const unsigned *midstate,
                   GLOBAL volatile unsigned *scratch, GLOBAL const byte *messages, flag on, unsigned cache_bytes, unsigned count) {
  for (unsigned n = THREAD * PER_THREAD; n < (THREAD + 1) * PER_THREAD; n++) {
    GLOBAL byte *out = digests + 27 * n;
    scratch[n] += n < count;
    for (int i = 0; i < 9; i++) PUT(messages[9 * n + i]);
    for (int i = 0; i < 4; i++) PUT(*midstate >> (24 - 8 * i));
    for (int i = 0; i < 5; i++) PUT(loaded[i]);
    for (int i = 0; i < 3; i++) PUT(cache[i]);
    PUT(on), PUT(cache_bytes >> 16), PUT(scratch[n]), PUT(KEPT);
  }
}
