// How scrypt (RFC 7914) lies in memory. The host writes R and P into algorithm.h.
//
// A hash's memory holds its P blocks, and after them the table: every KEEP_EVERY-th of the N blocks that ROMix writes.
// A block is 2 R chunks, and a chunk is the 16 words that Salsa20 takes.
#pragma once

#include "algorithm.h"
#include "platform.h"

#ifndef KEEP_EVERY
#define KEEP_EVERY 1
#endif

// The threads that work on one hash.
#ifndef TEAM
#define TEAM 1
#endif

#define CHUNKS (2 * R)

// Returns which word of a chunk is stored at that place. Each quad then has the inputs of one of Salsa20's quarter
// rounds.
INLINE u32 word_at(u32 place) { return (place / 4 * 5 + place % 4 * 4) % 16; }
