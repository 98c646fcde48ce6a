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
