// How warpmix lays its nonces out on a thread. docs/warpmix.md specifies the hash.
//
// A thread works on VECTORS vectors of WIDTH nonces each. On a CPU a vector is a SIMD register, and on a GPU it is one
// word. vectors-cpu.h and vectors-gpu.h each define:
//   vector            a 32-bit word for each of WIDTH nonces
//   ELEMENT_NUMBERS   the number of each element of a vector
//   nonce_index(v)    the place within the launch of the first nonce of the thread's vector v
// and the same functions for arithmetic and for reading and writing memory.
#pragma once

#include "exchange.h"
#include "loads.h"
#include "platform.h"
#include "threads.h"

#ifdef SHAPE_CPU
#include "vectors-cpu.h"
#else
#include "vectors-gpu.h"
#endif

// Loops over a number of vectors, or over all those of the thread.
#define EACH_OF(v, vectors) \
  UNROLL_FOR_REGISTERS \
  for (u32 v = 0; v < (vectors); v++)
#define EACH_VECTOR(v) EACH_OF(v, VECTORS)

// One register, or one index, for all the nonces of a thread.
typedef struct {
  vector of[VECTORS];
} Words;
