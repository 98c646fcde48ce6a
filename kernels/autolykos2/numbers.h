// The arithmetic of Autolykos, on cells: one nonce in a GPU's thread, and eight at once in a CPU's vectors.
#pragma once

#include "cells.h"
#include "modulus.h"
#include "platform.h"
#include "threads.h"
#include "words.h"

#if NONCES_PER_THREAD % CELL_WIDTH != 0 || (CELL_WIDTH == 1 && NONCES_PER_THREAD != 1)
#error "lanes_per_thread must be 1 for a GPU shape, and a multiple of 8 for the CPU shape"
#endif

// Every BLAKE2b digest in Autolykos has this size. So has an entry of the table.
#define DIGEST_BYTES 32

// Gives access to the elements of a cell.
typedef union {
  cell all;
  u64 of[CELL_WIDTH];
} Elements;

// Reverses the bytes of each word. Autolykos's numbers are big-endian, whereas BLAKE2b's words are little-endian.
INLINE cell swapped(cell x) {
#ifdef SHAPE_CPU
  return as_ulong8(as_uint16(SWAP_BYTES(as_uint16(x))).s1032547698badcfe);
#else
  return (u64)SWAP_BYTES((u32)x) << 32 | SWAP_BYTES((u32)(x >> 32));
#endif
}

// Applies modulo to each element, which must be below 2^32.
INLINE cell remainders(cell x, Modulus m) {
#ifdef SHAPE_CPU
  const uint16 rest = as_uint16(x - (x * m.reciprocal >> 32) * m.size);
  return as_ulong8(min(rest, rest - as_uint16((cell)m.size)));
#else
  return modulo((u32)x, m);
#endif
}
