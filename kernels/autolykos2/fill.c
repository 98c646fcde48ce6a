// Builds the table and checks it, a slice for each launch and a lane for each item of two entries. check_dataset writes
// a word pair for each item: the bits that differ from the stored item, and the item's number, which shows the host
// that none was left out.

// Runs what follows for each word of the items of one cell.
#define EACH_WORD(place, stored, computed) \
  NO_UNROLL for (u32 second = 0; second < 2; second++) { \
    cell entry[4]; \
    compute_entry(entry, 2 * ((u64)first_item + first + LANE_NUMBERS) + second, height); \
    UNROLLED(i, 4) EACH(n, CELL_LANES) if (first + n < count) { \
      const Lanes words = {entry[i]}; \
      const u32 place = first + n; \
      const u64 computed = words.of[n]; \
      GLOBAL u64 *stored = (GLOBAL u64 *)item_at(&table, first_item + place) + 4 * second + i;
#define END_EACH_WORD }}

KERNEL void fill_dataset(DATASET_PARAMETERS, u32 height, u32 first_item, u32 count) {
  const Dataset table = DATASET_FROM_PARAMETERS;
  EACH_CELL(first, count) EACH_WORD(place, stored, computed)
    *stored = computed;
  END_EACH_WORD
}

KERNEL void check_dataset(GLOBAL u64 *out, DATASET_PARAMETERS, u32 height, u32 first_item, u32 count) {
  const Dataset table = DATASET_FROM_PARAMETERS;
  EACH_CELL(first, count) EACH_WORD(place, stored, computed)
    const u64 differences = *stored ^ computed, so_far = second == 0 && i == 0 ? (u64)(first_item + place) << 32 : out[place];
    out[place] = so_far | (u32)differences | differences >> 32;
  END_EACH_WORD
}
