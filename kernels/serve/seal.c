// Adds up a table, so that a stray write shows. The host puts platform.h in front.

#ifdef __CUDACC__
#define ADD_TO(total, value) atomicAdd(total, value)
#else
#define ADD_TO(total, value) atomic_add(total, value)
#endif

// Each thread takes `run` words. A word's weight is odd, so no change of one word can leave the sum alone.
KERNEL void sum_words(GLOBAL u32 *total, GLOBAL const u32 *table, u64 words, u32 run) {
  u64 first = ((u64)GROUP_ID * GROUP_SIZE + LOCAL_ID) * run;
  if (first >= words) return;
  u32 count = words - first < run ? (u32)(words - first) : run;
  u32 sum = 0;
  for (u32 i = 0; i < count; i++) sum += table[first + i] * (2u * ((u32)first + i) + 1u);
  ADD_TO(total, sum);
}
