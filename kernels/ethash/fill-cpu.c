// Builds and checks the dataset on a CPU. A launch covers `count` items, from `first_item` on.
#include "item-cpu.h"
#include "parts.h"
#include "tables.h"
#include "threads.h"

INLINE void compute_consecutive(Item items[ITEMS_AT_ONCE], u32 first, CacheTable cache) {
  u32 index[ITEMS_AT_ONCE];
  EACH(n, ITEMS_AT_ONCE) index[n] = first + n;
  compute_items(items, index, ITEMS_AT_ONCE, cache);
}

INLINE u32 differing_bits(unit a, unit b) {
  const uint8 eight = (a ^ b).lo | (a ^ b).hi;
  const uint4 four = eight.lo | eight.hi;
  return four.x | four.y | four.z | four.w;
}

KERNEL void fill_dataset(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                         GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift,
                         GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal, u32 first_item,
                         u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  for (u32 start = thread_start(); start < thread_end(count); start += ITEMS_AT_ONCE) {
    Item items[ITEMS_AT_ONCE];
    compute_consecutive(items, first_item + start, cache);
    for (u32 place = start; place < min(thread_end(count), start + ITEMS_AT_ONCE); place++) {
      const unit computed = items[place - start].all;
      *item_at(&dataset, first_item + place) = computed;
    }
  }
}

// Recomputes each item and writes two words for it. The lower has the bits that differ from the stored item. The upper
// is the item's number, which shows the host that no item was left out.
KERNEL void check_dataset(GLOBAL u64 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                          GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                          GLOBAL unit *part7, u32 part_shift, GLOBAL const unit *cache_rows, u32 cache_size,
                          u32 cache_reciprocal, u32 first_item, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  for (u32 start = thread_start(); start < thread_end(count); start += ITEMS_AT_ONCE) {
    Item items[ITEMS_AT_ONCE];
    compute_consecutive(items, first_item + start, cache);
    for (u32 place = start; place < min(thread_end(count), start + ITEMS_AT_ONCE); place++) {
      const unit computed = items[place - start].all;
      out[place] = join_words(differing_bits(*item_at(&dataset, first_item + place), computed), first_item + place);
    }
  }
}
