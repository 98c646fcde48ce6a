// The checks that gpubench makes on the device, on tables and digests that are too large to copy to the host.
// Each thread takes `run` neighbouring items, which suits a CPU and is fast enough on a GPU.
#include "platform.h"

INLINE u64 thread_number(void) { return (u64)GROUP_ID * GROUP_SIZE + LOCAL_ID; }

// Returns how many items this thread takes: `run`, or fewer at the end.
INLINE u32 own_items(u64 items, u32 run) {
  const u64 first = thread_number() * run;
  return first >= items ? 0 : items - first < run ? (u32)(items - first) : run;
}

// Computes a table's checksum. Each word is mixed with its place by a bijection, so one changed word always changes the
// sum, and several changes are unlikely to cancel.
KERNEL void sum_words(GLOBAL u32 *total, GLOBAL const u32 *table, u64 words, u32 run) {
  const u64 first = thread_number() * run;
  const u32 count = own_items(words, run);
  u32 sum = 0;
  for (u32 i = 0; i < count; i++) {
    u32 x = table[first + i] + ((u32)first + i) * 0x9e3779b9u;
    x = (x ^ x >> 16) * 0x85ebca6bu;
    sum += x ^ x >> 13;
  }
  if (count) ATOMIC_ADD(total, sum);
}

// Fills the output with a known word before a launch, so that count_unwritten can tell which nonces were skipped.
KERNEL void poison_words(GLOBAL u32 *digests, u32 poison, u64 words, u32 run) {
  const u32 count = own_items(words, run);
  for (u32 i = 0; i < count; i++) digests[thread_number() * run + i] = poison;
}

// Counts the digests that still hold the poison in every byte.
KERNEL void count_unwritten(GLOBAL u32 *total, GLOBAL const unsigned char *digests, u32 poison, u32 stride,
                            u32 hash_bytes, u64 nonces, u32 run) {
  const u32 count = own_items(nonces, run);
  u32 unwritten = 0;
  for (u32 i = 0; i < count; i++) {
    u64 at = (thread_number() * run + i) * stride, end = at + hash_bytes;
    while (at < end && digests[at] == (unsigned char)(poison >> 8 * (at & 3))) at++;
    unwritten += at == end;
  }
  if (unwritten) ATOMIC_ADD(total, unwritten);
}

// Keeps a sample of a launch's digests for the host to check later: the warps first, first + step, and so on, modulo
// the launch's number of warps. An item is one word.
KERNEL void keep_warps(GLOBAL u32 *kept, GLOBAL const u32 *digests, u32 kept_at, u32 first, u32 step, u32 warps,
                       u32 warp_words, u64 words, u32 run) {
  const u32 count = own_items(words, run);
  for (u32 i = 0; i < count; i++) {
    const u32 word = (u32)thread_number() * run + i;
    const u64 warp = (first + (u64)(word / warp_words) * step) % warps;
    kept[kept_at + word] = digests[warp * warp_words + word % warp_words];
  }
}

// With `joining`, copies digests from a kernel's own buffer to their places in a batch. Without it, copies them back.
KERNEL void move_digests(GLOBAL unsigned char *digests, u32 place, u32 stride, u32 hash_bytes,
                         GLOBAL unsigned char *own, u64 own_first_at, u64 own_stride, u32 joining, u64 nonces,
                         u32 run) {
  const u32 count = own_items(nonces, run);
  for (u64 n = thread_number() * run; n < thread_number() * run + count; n++) {
    GLOBAL unsigned char *in_batch = digests + (place + n) * stride, *in_own = own + own_first_at + n * own_stride;
    for (u32 i = 0; i < hash_bytes; i++) (joining ? in_batch : in_own)[i] = (joining ? in_own : in_batch)[i];
  }
}

// Returns where byte i of a digest, as it is written in hex, lies in memory. `order` counts big, little and words.
INLINE u32 stored_at(u32 i, u32 length, u32 order) { return order == 0 ? i : order == 1 ? length - 1 - i : i ^ 3; }

// Compares the first `compared` bytes of two kernels' digests, each in its own layout. It counts the digests that
// differ in differences[0], and lists the places of up to `room` of them after that.
KERNEL void compare_digests(GLOBAL u32 *differences, GLOBAL const unsigned char *a, GLOBAL const unsigned char *b,
                            u32 room, u32 compared, u32 a_first, u32 a_stride, u32 a_length, u32 a_order, u32 b_stride,
                            u32 b_length, u32 b_order, u64 nonces, u32 run) {
  const u32 count = own_items(nonces, run);
  for (u64 n = thread_number() * run; n < thread_number() * run + count; n++) {
    GLOBAL const unsigned char *in_a = a + (a_first + n) * a_stride, *in_b = b + n * b_stride;
    u32 bits = 0;
    for (u32 i = 0; i < compared; i++)
      bits |= in_a[stored_at(i, a_length, a_order)] ^ in_b[stored_at(i, b_length, b_order)];
    if (bits) {
      const u32 slot = ATOMIC_ADD(differences, 1);
      if (slot < room) differences[1 + slot] = (u32)n;
    }
  }
}
