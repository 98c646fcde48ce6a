// Builds the dataset and checks it, a slice for each launch and a lane for each item. The host builds the cache.
// check_dataset writes a word pair for each item: the bits that differ from the stored item, and the item's number,
// which shows the host that none was left out.

#ifdef SHAPE_CPU

#define EACH_ITEM(place, item) \
  for (u32 start = FIRST_LANE; start < min(count, FIRST_LANE + LANES_PER_THREAD); start += ITEMS_AT_ONCE) { \
    Item items[ITEMS_AT_ONCE]; \
    u32 index[ITEMS_AT_ONCE]; \
    EACH(n, ITEMS_AT_ONCE) index[n] = first_item + start + n; \
    compute_items(items, index, ITEMS_AT_ONCE, cache); \
    for (u32 place = start; place < min(count, start + ITEMS_AT_ONCE); place++) { \
      const Item item = items[place - start];
#define END_EACH_ITEM }}
#define UNIT_OF(item, i) (item).all

INLINE u32 differing_bits(unit a, unit b) {
  uint8 eight = (a ^ b).lo | (a ^ b).hi;
  uint4 four = eight.lo | eight.hi;
  return four.x | four.y | four.z | four.w;
}

#else

#define EACH_ITEM(place, item) \
  if (GROUP_ID * GROUP_SIZE + LOCAL_ID < count) { \
    const u32 place = GROUP_ID * GROUP_SIZE + LOCAL_ID; \
    const Item item = compute_item(first_item + place, cache);
#define END_EACH_ITEM }
#define UNIT_OF(item, i) quad_of(&(item), i)

INLINE u32 differing_bits(unit a, unit b) { return (a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) | (a.w ^ b.w); }

#endif

KERNEL void fill_dataset(DATASET_PARAMETERS, CACHE_PARAMETERS, u32 first_item, u32 count) {
  const Dataset dataset = DATASET_FROM_PARAMETERS;
  const Cache cache = CACHE_FROM_PARAMETERS;
  EACH_ITEM(place, item)
    UNROLL for (int i = 0; i < UNITS_PER_ITEM; i++) item_at(&dataset, first_item + place)[i] = UNIT_OF(item, i);
  END_EACH_ITEM
}

KERNEL void check_dataset(GLOBAL u64 *out, DATASET_PARAMETERS, CACHE_PARAMETERS, u32 first_item, u32 count) {
  const Dataset dataset = DATASET_FROM_PARAMETERS;
  const Cache cache = CACHE_FROM_PARAMETERS;
  EACH_ITEM(place, item)
    u32 differences = 0;
    UNROLL for (int i = 0; i < UNITS_PER_ITEM; i++) differences |= differing_bits(item_at(&dataset, first_item + place)[i], UNIT_OF(item, i));
    out[place] = (u64)(first_item + place) << 32 | differences;
  END_EACH_ITEM
}
