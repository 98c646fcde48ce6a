// How the threads of a launch are numbered, and how the threads of a group share memory.
//
// The kernels use these words:
//   group    GROUP_SIZE threads that can share memory: a block in CUDA, a work-group in OpenCL
//   warp     32 neighbouring threads of a GPU, or the 32 consecutive nonces that they hash
//   team     a few neighbouring threads of a GPU that work on one hash together; each is a member
//   vector   a CPU's SIMD register; each of its places is an element
//   quad     four 32-bit words, which a GPU's thread loads with one instruction
//   unit     what a thread loads at once: 64 bytes on a CPU, and a quad on a GPU
//   lane     one of Argon2's independent rows of memory, and nothing else
// Two settings in pack.json use "lane" in other senses, so the kernels give them other names: LANES_PER_THREAD is
// NONCES_PER_THREAD, and warpmix's VECTOR_LANES is WIDTH.
#pragma once

#include "platform.h"

#define WARP 32

// How many nonces one thread hashes. In a kernel that builds a table, it is how many items one thread computes.
#define NONCES_PER_THREAD LANES_PER_THREAD

#if !defined(SHAPE_CPU) && GROUP_SIZE % WARP != 0
#error "a GPU shape needs a group_size that is a multiple of 32"
#endif

// SHARED declares a variable of the whole group, which OpenCL allows only in the kernel function itself. IN_SHARED
// marks a pointer to such a variable. sync_group() is the group's barrier. The CPU shape's threads share nothing.
#if defined(SHAPE_CPU)
#define SHARED
#define IN_SHARED
INLINE void sync_group(void) {}
#elif defined(__CUDACC__)
#define SHARED __shared__
#define IN_SHARED
INLINE void sync_group(void) { __syncthreads(); }
#else
#define SHARED __local
#define IN_SHARED __local
INLINE void sync_group(void) { barrier(CLK_LOCAL_MEM_FENCE); }
#endif

// A kernel whose threads exchange words is marked SUB_GROUPS_OF(at least its widest team). Intel's compiler may
// otherwise pick sub-groups that are narrower than a team.
#if defined(SHAPE_SUB_GROUP) && defined(cl_intel_required_subgroup_size)
#define SUB_GROUPS_OF(width) __attribute__((intel_reqd_sub_group_size(width)))
#else
#define SUB_GROUPS_OF(width)
#endif

// Numbers the threads so that neighbours can exchange words.
INLINE u32 thread_in_group(void) {
#ifdef SHAPE_SUB_GROUP
  // OpenCL does not say which local ids form a sub-group.
  return get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();
#else
  return LOCAL_ID;
#endif
}

INLINE u32 thread_in_launch(void) { return GROUP_ID * GROUP_SIZE + thread_in_group(); }

// Of a launch's `count` nonces or items, this thread takes those from thread_start() to just before thread_end(count).
INLINE u32 thread_start(void) { return thread_in_launch() * NONCES_PER_THREAD; }
INLINE u32 thread_end(u32 count) { return min(count, thread_start() + NONCES_PER_THREAD); }
