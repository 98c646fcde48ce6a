// Lists the digests of a batch that are at most the target, so that the worker need not copy all of them to the host.
#include "platform.h"

// Where a hash's bytes lie in its digest. The host derives the three numbers from the pack's byte order.
typedef struct {
  u32 flip;
  int step, start;
} ByteOrder;

// Returns byte i of the hash, counted from the most significant.
INLINE unsigned char byte_of(GLOBAL const unsigned char *digest, ByteOrder order, u32 i) {
  return digest[(int)(i ^ order.flip) * order.step + order.start];
}

INLINE u32 take_slot(GLOBAL u32 *counter) {
#ifdef __CUDACC__
  return atomicAdd(counter, 1u);
#else
  return atomic_inc(counter);
#endif
}

// Each thread checks one digest. An entry of the list is a word that holds `base` plus the digest's place, and then the
// hash, padded to whole words. `found` goes on counting when the list is full.
KERNEL void select_hits(GLOBAL u32 *found, GLOBAL u32 *entries, u32 capacity, GLOBAL const unsigned char *digests,
                        u32 stride, u32 hash_bytes, u32 flip, int step, int start, GLOBAL const unsigned char *target,
                        u32 first, u32 count, u32 base) {
  const ByteOrder order = {flip, step, start};
  const u32 index = GROUP_ID * GROUP_SIZE + LOCAL_ID;
  if (index >= count) return;
  GLOBAL const unsigned char *digest = digests + (u64)(first + index) * stride;

  u32 i = 0;
  while (i + 1 < hash_bytes && byte_of(digest, order, i) == target[i]) i++;
  if (byte_of(digest, order, i) > target[i]) return;

  const u32 slot = take_slot(found);
  if (slot >= capacity) return;
  GLOBAL u32 *entry = entries + slot * (1 + (hash_bytes + 3) / 4);
  entry[0] = base + first + index;
  for (i = 0; i < hash_bytes; i++) ((GLOBAL unsigned char *)(entry + 1))[i] = byte_of(digest, order, i);
}
