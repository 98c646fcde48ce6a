// A cell holds one 64-bit word of each of CELL_WIDTH messages. With it, the same code for Keccak or BLAKE2b hashes one
// message in a GPU's thread, and eight at once in a CPU's vectors.
#pragma once

#include "platform.h"

#ifdef SHAPE_CPU

#include "transpose.h"

typedef ulong8 cell;
#define CELL_WIDTH 8
// The number of each element of a cell.
#define CELL_ELEMENTS ((cell)(0, 1, 2, 3, 4, 5, 6, 7))
DEFINE_TRANSPOSE(transpose_cells, cell, 8)

#else

typedef u64 cell;
#define CELL_WIDTH 1
#define CELL_ELEMENTS 0

#endif
