// The memory test of `gpubench health`. Word i of a buffer gets the pattern first + i * step, which differs for every
// word. Each group of threads takes one block of the buffer.
#include "platform.h"

#define BLOCK_WORDS 8192
// The fields of a block's report. The host clears them before each launch.
enum { CHECKED, ERRORS, WRONG_WORD, READ_LOW, READ_HIGH, REPORT_WORDS };

KERNEL void write_pattern(GLOBAL u64 *memory, u64 first, u64 step) {
  const u64 block = (u64)GROUP_ID * BLOCK_WORDS;
  for (u32 i = LOCAL_ID; i < BLOCK_WORDS; i += GROUP_SIZE) memory[block + i] = first + (block + i) * step;
}

// Counts each block's wrong words, and reports one of them with the value that was read.
KERNEL void check_pattern(GLOBAL const u64 *memory, u64 first, u64 step, GLOBAL u32 *reports) {
  const u64 block = (u64)GROUP_ID * BLOCK_WORDS;
  GLOBAL u32 *report = reports + GROUP_ID * REPORT_WORDS;
  u32 errors = 0, wrong_word = 0;
  u64 wrong_value = 0;
  for (u32 i = LOCAL_ID; i < BLOCK_WORDS; i += GROUP_SIZE) {
    const u64 value = memory[block + i];
    if (value != first + (block + i) * step && errors++ == 0) {
      wrong_word = i;
      wrong_value = value;
    }
  }
  if (LOCAL_ID == 0) report[CHECKED] = 1;
  if (errors > 0 && ATOMIC_ADD(&report[ERRORS], errors) == 0) {
    report[WRONG_WORD] = wrong_word;
    report[READ_LOW] = (u32)wrong_value;
    report[READ_HIGH] = (u32)(wrong_value >> 32);
  }
}
