// How the honest kernel reads the stored dataset. Only the CPU shape prefetches.
//
// xor_words runs a LOAD for the warp whose turn it is, which starts at vector `turn`. On a CPU, `index` holds the words
// that each nonce reads next, and `prefetched` counts the prefetches that this turn has made so far.
#pragma once

#include "loads.h"
#include "platform.h"
#include "vectors.h"

#ifdef SHAPE_CPU

// Starts to fetch the words of a vector's first load.
INLINE void request_words(vector *index, vector address, GLOBAL const u32 *dataset, u32 words) {
  *index = mulhi(address, words);
  UNROLLED(i, WIDTH) prefetch_word(dataset + element_of(index, i));
}

#if VECTOR_INDEXES

// A warp's next indexes are computed a vector at a time, and are prefetched during the turn of the following warp.
INLINE void prefetch_for_previous_warp(const vector *index, u32 turn, u32 nonce, GLOBAL const u32 *dataset) {
  prefetch_word(dataset + element_of(index + (turn + VECTORS - VECTORS_PER_READ) % VECTORS, nonce));
}

// A few prefetches go with each instruction, since the memory falls idle during a long stretch without any.
INLINE void prefetch_a_few(const vector *index, u32 turn, u32 *prefetched, GLOBAL const u32 *dataset) {
  UNROLLED(i, 4) prefetch_for_previous_warp(index, turn, (*prefetched)++ % WARP, dataset);
}

// Reads element by element, since gather instructions are slower. A load's target is the next load's address.
// Inlined at all 16 loads, this would double the compile time and gain nothing.
NOINLINE void xor_words(vector *target, const vector *address, vector *index, u32 turn, u32 prefetched,
                        GLOBAL const u32 *dataset, u32 words) {
  UNROLLED(i, VECTORS_PER_READ) {
    const u32 v = turn + i;
    vector loaded;
    UNROLLED(e, WIDTH) {
      if (i * WIDTH + e >= prefetched) prefetch_for_previous_warp(index, turn, i * WIDTH + e, dataset);
      loaded[e] = dataset[element_of(index + v, e)];
    }
    target[v] ^= loaded;
    index[v] = mulhi(target[v], words);
  }
}

#else

INLINE void prefetch_a_few(const vector *index, u32 turn, u32 *prefetched, GLOBAL const u32 *dataset) {}

// A load's target is the next load's address, so each nonce prefetches its next word as soon as it has read this one.
INLINE void xor_words(vector *target, const vector *address, vector *index, u32 turn, u32 prefetched,
                      GLOBAL const u32 *dataset, u32 words) {
#pragma clang loop vectorize(disable) interleave(disable) unroll(disable)
  for (u32 nonce = turn * WIDTH; nonce < turn * WIDTH + WARP; nonce++) {
    const u32 next = ((element *)target)[nonce] ^= dataset[(u64)((const element *)address)[nonce] * words >> 32];
    prefetch_word(dataset + ((u64)next * words >> 32));
  }
}

#endif

#else

INLINE void request_words(vector *index, vector address, GLOBAL const u32 *dataset, u32 words) {}
INLINE void prefetch_a_few(const vector *index, u32 turn, u32 *prefetched, GLOBAL const u32 *dataset) {}

INLINE void xor_words(vector *target, const vector *address, vector *index, u32 turn, u32 prefetched,
                      GLOBAL const u32 *dataset, u32 words) {
  EACH_VECTOR(v) target[v] ^= LOAD_WORD(LOAD_FLAVOUR, dataset + mulhi(address[v], words));
}

#endif
