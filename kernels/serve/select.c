// Lists the digests that are at most the target. The host puts platform.h in front.

#ifdef __CUDACC__
#define TAKE_SLOT(counter) atomicAdd(counter, 1u)
#else
#define TAKE_SLOT(counter) atomic_inc(counter)
#endif

// A hash's byte i, counted from the most significant, is stored at (i ^ flip) * step + start.
#define BYTE(i) digest[(int)((i) ^ flip) * step + start]

// An entry is `base` plus a digest's place, and then its hash, padded to whole words.
// `found` goes on counting when the list is full.
KERNEL void select_hits(GLOBAL u32 *found, GLOBAL u32 *entries, u32 capacity, GLOBAL const unsigned char *digests,
                        u32 stride, u32 hash_bytes, u32 flip, int step, int start, GLOBAL const unsigned char *target,
                        u32 first, u32 count, u32 base) {
  u32 index = GROUP_ID * GROUP_SIZE + LOCAL_ID;
  if (index >= count) return;
  GLOBAL const unsigned char *digest = digests + (u64)(first + index) * stride;

  u32 i = 0;
  while (i + 1 < hash_bytes && BYTE(i) == target[i]) i++;
  if (BYTE(i) > target[i]) return;

  u32 slot = TAKE_SLOT(found);
  if (slot >= capacity) return;
  GLOBAL u32 *entry = entries + slot * (1 + (hash_bytes + 3) / 4);
  entry[0] = base + first + index;
  for (i = 0; i < hash_bytes; i++) ((GLOBAL unsigned char *)(entry + 1))[i] = BYTE(i);
}
