// Builds and checks the dataset on a GPU. A launch covers `count` items, from `first_item` on, with a thread for each.
#include "item-gpu.h"
#include "parts.h"
#include "tables.h"

INLINE u32 differing_bits(unit a, unit b) { return (a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) | (a.w ^ b.w); }

KERNEL void fill_dataset(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                         GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift,
                         GLOBAL const unit *cache_rows, u32 cache_size, u32 cache_reciprocal, u32 first_item,
                         u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const u32 place = GROUP_ID * GROUP_SIZE + LOCAL_ID;
  if (place >= count) return;
  const Item item = compute_item(first_item + place, cache);
  UNROLLED(i, UNITS_PER_ITEM) item_at(&dataset, first_item + place)[i] = quad_of(&item, i);
}

// Recomputes each item and writes two words for it. The lower has the bits that differ from the stored item. The upper
// is the item's number, which shows the host that no item was left out.
KERNEL void check_dataset(GLOBAL u64 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                          GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                          GLOBAL unit *part7, u32 part_shift, GLOBAL const unit *cache_rows, u32 cache_size,
                          u32 cache_reciprocal, u32 first_item, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const CacheTable cache = {cache_rows, {cache_size, cache_reciprocal}};
  const u32 place = GROUP_ID * GROUP_SIZE + LOCAL_ID;
  if (place >= count) return;
  const Item item = compute_item(first_item + place, cache);
  u32 differences = 0;
  UNROLLED(i, UNITS_PER_ITEM)
    differences |= differing_bits(item_at(&dataset, first_item + place)[i], quad_of(&item, i));
  out[place] = join_words(differences, first_item + place);
}
