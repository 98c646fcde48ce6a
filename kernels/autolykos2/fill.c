// Builds and checks the table, in every shape. A launch covers `count` items, from `first_item` on. An item of 64 bytes
// holds two entries.
#include "cells.h"
#include "entry.h"
#include "numbers.h"
#include "parts.h"
#include "threads.h"

// Computes the first or the second entry of each of CELL_WIDTH consecutive items.
INLINE void compute_half(cell entry[4], u64 first_item, u32 second, u32 height) {
  compute_entry(entry, 2 * (first_item + CELL_ELEMENTS) + second, height);
}

INLINE GLOBAL u64 *stored_entry(const Dataset *table, u32 item, u32 second) {
  return (GLOBAL u64 *)item_at(table, item) + 4 * second;
}

KERNEL void fill_dataset(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2, GLOBAL unit *part3,
                         GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift,
                         u32 height, u32 first_item, u32 count) {
  const Dataset table = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  NO_UNROLL
  for (u32 first = thread_start(); first < thread_end(count); first += CELL_WIDTH) {
    ROLLED(second, 2) {
      cell entry[4];
      compute_half(entry, (u64)first_item + first, second, height);
      UNROLLED(i, 4) {
        EACH(n, CELL_WIDTH) {
          const u32 place = first + n;
          if (place >= count) continue;
          const Elements words = {entry[i]};
          stored_entry(&table, first_item + place, second)[i] = words.of[n];
        }
      }
    }
  }
}

// Recomputes each item and writes two words for it. The lower has the bits that differ from the stored item. The upper
// is the item's number, which shows the host that no item was left out.
KERNEL void check_dataset(GLOBAL u64 *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                          GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                          GLOBAL unit *part7, u32 part_shift, u32 height, u32 first_item, u32 count) {
  const Dataset table = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  NO_UNROLL
  for (u32 first = thread_start(); first < thread_end(count); first += CELL_WIDTH) {
    ROLLED(second, 2) {
      cell entry[4];
      compute_half(entry, (u64)first_item + first, second, height);
      UNROLLED(i, 4) {
        EACH(n, CELL_WIDTH) {
          const u32 place = first + n;
          if (place >= count) continue;
          const Elements words = {entry[i]};
          const u64 differences = stored_entry(&table, first_item + place, second)[i] ^ words.of[n];
          const u64 so_far = second == 0 && i == 0 ? (u64)(first_item + place) << 32 : out[place];
          out[place] = so_far | (u32)differences | differences >> 32;
        }
      }
    }
  }
}
