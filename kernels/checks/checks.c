// The checks that gpubench makes on the device. The host puts platform.h in front.
// Each thread takes a run of neighbouring items, which suits a CPU and is fast enough on a GPU.

#ifdef __CUDACC__
#define ADD_TO(total, value) atomicAdd(total, value)
#else
#define ADD_TO(total, value) atomic_add(total, value)
#endif

#define THREAD ((u64)GROUP_ID * GROUP_SIZE + LOCAL_ID)

// How many of this thread's run lie within all the items.
INLINE u32 own_items(u64 items, u32 run) {
  u64 first = THREAD * run;
  return first >= items ? 0 : items - first < run ? (u32)(items - first) : run;
}

// Each word is mixed with its place by a bijection, so one changed word always changes the sum, and several do not cancel.
KERNEL void sum_words(GLOBAL u32 *total, GLOBAL const u32 *table, u64 words, u32 run) {
  u64 first = THREAD * run;
  u32 count = own_items(words, run), sum = 0;
  for (u32 i = 0; i < count; i++) {
    u32 x = table[first + i] + ((u32)first + i) * 0x9e3779b9u;
    x = (x ^ x >> 16) * 0x85ebca6bu;
    sum += x ^ x >> 13;
  }
  if (count) ADD_TO(total, sum);
}

KERNEL void poison_words(GLOBAL u32 *digests, u32 poison, u64 words, u32 run) {
  u32 count = own_items(words, run);
  for (u32 i = 0; i < count; i++) digests[THREAD * run + i] = poison;
}

// Counts the digests that are still poison in every byte.
KERNEL void count_unwritten(GLOBAL u32 *total, GLOBAL const unsigned char *digests, u32 poison, u32 stride, u32 hash_bytes,
                            u64 nonces, u32 run) {
  u32 count = own_items(nonces, run), unwritten = 0;
  for (u32 i = 0; i < count; i++) {
    u64 at = (THREAD * run + i) * stride, end = at + hash_bytes;
    while (at < end && digests[at] == (unsigned char)(poison >> 8 * (at & 3))) at++;
    unwritten += at == end;
  }
  if (unwritten) ADD_TO(total, unwritten);
}

// Copies the warps first, first + step, and so on, round and round the launch's warps. An item is one word.
KERNEL void keep_warps(GLOBAL u32 *kept, GLOBAL const u32 *digests, u32 kept_at, u32 first, u32 step, u32 warps, u32 warp_words,
                       u64 words, u32 run) {
  u32 count = own_items(words, run);
  for (u32 i = 0; i < count; i++) {
    u32 word = (u32)THREAD * run + i;
    u64 warp = (first + (u64)(word / warp_words) * step) % warps;
    kept[kept_at + word] = digests[warp * warp_words + word % warp_words];
  }
}

// Copies digests from a kernel's own buffer to their places in a batch, or the other way.
KERNEL void move_digests(GLOBAL unsigned char *digests, u32 place, u32 stride, u32 hash_bytes, GLOBAL unsigned char *own, u64 own_first_at,
                         u64 own_stride, u32 joining, u64 nonces, u32 run) {
  u32 count = own_items(nonces, run);
  for (u64 n = THREAD * run; n < THREAD * run + count; n++) {
    GLOBAL unsigned char *placed = digests + (place + n) * stride, *apart = own + own_first_at + n * own_stride;
    for (u32 i = 0; i < hash_bytes; i++) (joining ? placed : apart)[i] = (joining ? apart : placed)[i];
  }
}
