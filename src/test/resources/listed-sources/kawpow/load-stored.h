// The honest load, from the dataset. load-inline.h has the same names.

typedef Dataset Table;
#define TABLE_PARAMETERS DATASET_PARAMETERS
#define TABLE_FROM_PARAMETERS DATASET_FROM_PARAMETERS

#ifdef SHAPE_CPU

// Each of the IN_FLIGHT reads is requested, then all are completed, and then each one's items can be taken.
typedef struct { GLOBAL const unit *at[IN_FLIGHT]; } Reads;

INLINE void request(Reads *reads, u32 n, const Table *table, u32 number) {
  reads->at[n] = item_at(table, number * ITEMS_PER_READ);
  UNROLL for (int i = 0; i < ITEMS_PER_READ; i++) PREFETCH_AS(LOAD_FLAVOUR, reads->at[n] + i);
}

INLINE void complete(Reads *reads, const Table *table) {}

INLINE unit item_of(const Reads *reads, u32 n, u32 i) { return reads->at[n][i]; }

#else

// Gives the thread quad number `quad` of each of its team's reads.
INLINE void read_quads(unit quads[IN_FLIGHT], const Table *table, const u32 numbers[IN_FLIGHT], u32 quad) {
  GLOBAL const unit *at[IN_FLIGHT];
  // Choosing among the parts takes longer than the mixing, so a dataset in one buffer skips it.
  if (__builtin_expect(IS_IN_ONE_BUFFER(table), 1)) {
    EACH(n, IN_FLIGHT) at[n] = table->part[0] + quad + (u64)numbers[n] * TEAM;
  } else {
    EACH(n, IN_FLIGHT) at[n] = item_at(table, numbers[n] * ITEMS_PER_READ) + quad;
  }
  EACH(n, IN_FLIGHT) quads[n] = read_quad(at[n]);
}
#define DECLARE_READS
#define READ_QUADS read_quads

#endif
