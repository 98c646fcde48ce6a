// The shortcut with the dataset's first `stored_reads` pages or entries at hand. A miss takes hundreds of dependent
// reads, so the hashes do not keep step: each goes on until it misses, and the misses are then computed together.
//
// WALK makes all the reads of the hashes in flight. The kernel defines what it uses:
//   READS                  the number of reads of one hash
//   NUMBER(n, read)        which page or entry hash n wants for that read
//   ABSORB(n, read)        mixes it in, from `reads` on a CPU and from `loaded[n]` on a GPU
//   QUAD_NUMBER(read)      on a GPU, which of its quads this thread takes

#define TABLE_PARAMETERS DATASET_PARAMETERS, u32 stored_reads, CACHE_PARAMETERS

#ifdef SHAPE_CPU

#define IN_FLIGHT LANES_PER_THREAD
#define MISSES_AT_ONCE (ITEMS_AT_ONCE / ITEMS_PER_READ)

typedef struct { unit item[ITEMS_PER_READ]; } Reads;
INLINE unit item_of(const Reads *reads, u32 n, u32 i) { return reads->item[i]; }

// Puts hash n into the list for its next read, unless it has ended.
#define QUEUE(n) \
  if (done[n] < READS) { \
    const u32 number = NUMBER(n, done[n]); \
    if (number < stored_reads) { \
      at[n] = item_at(&stored, number * ITEMS_PER_READ), ready[ready_count++] = n; \
      UNROLLED(i, ITEMS_PER_READ) PREFETCH_AS(LOAD_FLAVOUR, at[n] + i); \
    } else { \
      wanted[n] = number, missed[missed_count++] = n; \
    } \
  }

#define WALK() { \
  const Dataset stored = DATASET_FROM_PARAMETERS; \
  GLOBAL const unit *at[IN_FLIGHT]; \
  u32 done[IN_FLIGHT], wanted[IN_FLIGHT], ready[IN_FLIGHT], missed[IN_FLIGHT], ready_count = 0, missed_count = 0; \
  Item computed[ITEMS_AT_ONCE] = {0}; \
  EACH(n, IN_FLIGHT) { done[n] = 0; QUEUE(n) } \
  while (ready_count + missed_count > 0) { \
    if (ready_count == 0 || missed_count >= MISSES_AT_ONCE) { \
      const u32 misses = min(missed_count, (u32)MISSES_AT_ONCE); \
      u32 index[ITEMS_AT_ONCE]; \
      missed_count -= misses; \
      EACH(place, misses) { \
        const u32 n = ready[ready_count++] = missed[missed_count + place]; \
        at[n] = (GLOBAL const unit *)(size_t)(computed + place * ITEMS_PER_READ); \
        UNROLLED(i, ITEMS_PER_READ) index[place * ITEMS_PER_READ + i] = wanted[n] * ITEMS_PER_READ + i; \
      } \
      compute_items(computed, index, misses * ITEMS_PER_READ, table); \
    } \
    const u32 turns = ready_count; \
    ready_count = 0; \
    EACH(turn, turns) { \
      const u32 n = ready[turn]; \
      Reads reads; \
      UNROLLED(i, ITEMS_PER_READ) reads.item[i] = at[n][i]; \
      ABSORB(n, done[n]); \
      done[n]++; \
      QUEUE(n) \
    } \
  } }

#else

// All the threads that exchange words must take the same branches, so they vote.
#if defined(SHAPE_CUDA) && THREADS_PER_ROW == 4
#define ANY(mine) __any_sync(0xffffffffu, mine)
#elif defined(SHAPE_NVIDIA) && THREADS_PER_ROW == 4
INLINE u32 any_in_warp(u32 mine) {
  u32 any;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(any) : "r"(mine));
  return any;
}
#define ANY any_in_warp
#else
INLINE u32 any_in_group(volatile IN_SHARED u32 *votes, u32 mine) {
  if (MEMBER == 0) votes[THREAD_IN_GROUP / TEAM] = mine;
  SYNC();
  u32 any = 0;
  EACH(team, GROUP_SIZE / TEAM) any |= votes[team];
  SYNC();
  return any;
}
#define ANY(mine) any_in_group(votes, mine)
#undef DECLARE_VOTES
#define DECLARE_VOTES SHARED u32 votes[GROUP_SIZE / TEAM]
#endif

// An idle slot computes read 0 with all the others of its kind, which costs the memory nothing.
#define WALK() { \
  const Dataset stored = DATASET_FROM_PARAMETERS; \
  u32 done[IN_FLIGHT] = {0}; \
  for (u32 going = 1; going;) { \
    u32 numbers[IN_FLIGHT], live = 0, hits = 0; \
    unit loaded[IN_FLIGHT]; \
    EACH(n, IN_FLIGHT) { \
      const u32 number = NUMBER(n, done[n]); \
      numbers[n] = done[n] < READS ? number : 0; \
      live |= (u32)(done[n] < READS) << n, hits |= (u32)(done[n] < READS && number < stored_reads) << n; \
    } \
    EACH(n, IN_FLIGHT) if (hits >> n & 1) loaded[n] = read_quad(item_at(&stored, numbers[n] * ITEMS_PER_READ) + QUAD_NUMBER(done[n])); \
    const u32 any_hit = ANY(hits); \
    going = ANY(live); \
    if (going && !any_hit) { \
      READ_QUADS(loaded, &table, numbers, MEMBER); \
      EACH(n, IN_FLIGHT) loaded[n] = QUAD_FROM(loaded[n], QUAD_NUMBER(done[n])); \
    } \
    EACH(n, IN_FLIGHT) if ((any_hit ? hits : live) >> n & 1) { ABSORB(n, done[n]); done[n]++; } \
  } }

#endif
