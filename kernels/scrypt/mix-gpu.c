// scrypt on a GPU, with a TEAM of threads for each hash.
//
// The table holds only every KEEP_EVERY-th block, and the others are computed again from the last one that was kept.
// Each turn of the loop is one BlockMix, whether it recomputes or not, so that no team waits while its neighbours
// recompute.
#include "ends.h"
#include "exchange.h"
#include "layout.h"
#include "parts.h"
#include "salsa.h"
#include "threads.h"
#include "words.h"

#if NONCES_PER_THREAD != 1 || KEEP_EVERY < 1 || (defined(SHAPE_SUB_GROUP) && GROUP_SIZE != 32)
#error "a GPU shape needs a lanes_per_thread of 1 and a KEEP_EVERY from 1, and sub-group a group_size of 32"
#endif

#define BLOCK_QUADS (4 * CHUNKS)

// The piece's quads are `stride` quads apart.
INLINE Piece load_piece(GLOBAL const unit *at, u32 stride) {
  Piece piece;
  UNROLLED(i, OWN_QUADS) {
    const unit quad = at[i * stride];
    piece.of[4 * i] = quad.x;
    piece.of[4 * i + 1] = quad.y;
    piece.of[4 * i + 2] = quad.z;
    piece.of[4 * i + 3] = quad.w;
  }
  return piece;
}

INLINE void store_piece(GLOBAL unit *at, u32 stride, Piece piece) {
  UNROLLED(i, OWN_QUADS)
    at[i * stride] = QUAD(piece.of[4 * i], piece.of[4 * i + 1], piece.of[4 * i + 2], piece.of[4 * i + 3]);
}

// A Block is this thread's piece of each chunk of a block. A thread works on three. They are in registers if two of
// them fit there, and otherwise in the buffer `work`. After move_block, the content of `from` is undefined.
#if CHUNKS * OWN_QUADS <= 16

typedef struct {
  Piece piece[CHUNKS];
} Block;

#define EACH_CHUNK(i) UNROLLED(i, CHUNKS)
INLINE void place_block(Block *block, GLOBAL unit *work, u32 number) {}
INLINE Piece get(const Block *block, u32 i) { return block->piece[i]; }
INLINE void set(Block *block, u32 i, Piece piece) { block->piece[i] = piece; }
INLINE void move_block(Block *to, Block *from) {
  EACH_CHUNK(i) to->piece[i] = from->piece[i];
}

#else

// The quads of a group's threads are interleaved, so that their loads merge.
typedef struct {
  GLOBAL unit *quads;
} Block;

#define EACH_CHUNK(i) _Pragma("unroll 2") for (u32 i = 0; i < CHUNKS; i++)

INLINE void place_block(Block *block, GLOBAL unit *work, u32 number) {
  block->quads = work + ((u64)GROUP_ID * 3 + number) * CHUNKS * OWN_QUADS * GROUP_SIZE + thread_in_group();
}

INLINE Piece get(const Block *block, u32 i) {
  return load_piece(block->quads + (u64)i * OWN_QUADS * GROUP_SIZE, GROUP_SIZE);
}

INLINE void set(Block *block, u32 i, Piece piece) {
  store_piece(block->quads + (u64)i * OWN_QUADS * GROUP_SIZE, GROUP_SIZE, piece);
}

INLINE void move_block(Block *to, Block *from) {
  GLOBAL unit *spare = to->quads;
  to->quads = from->quads;
  from->quads = spare;
}

#endif

// Runs the steps from first_step to just before end_step of ROMix, on block number `loop` of each of `count` hashes.
// Teams of four that are past `count` must not leave early, since the shuffles need them, but they write nothing.
LARGE_KERNEL SUB_GROUPS_OF(16) void mix_memory(GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                                               GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5,
                                               GLOBAL unit *part6, GLOBAL unit *part7, u32 part_shift, u64 bytes_each,
                                               u32 n, GLOBAL unit *work, u32 loop, u32 first_step, u32 end_step,
                                               u32 count) {
#if TEAM > 1
  SHARED u32 exchange[EXCHANGE_WORDS];
#endif
  if (first_step >= end_step || (TEAM == 1 && thread_in_launch() >= count)) return;
  const Dataset memory = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const bool writes = thread_in_launch() / TEAM < count;
  GLOBAL unit *own =
      memory_of(&memory, bytes_each, min(thread_in_launch() / TEAM, count - 1)) + thread_in_group() % TEAM;
  GLOBAL unit *between_launches = own + loop * BLOCK_QUADS, *table = own + P * BLOCK_QUADS;
  // BlockMix turns `now` into `next`. While `now` recomputes a block of the table, the hash's own block is in
  // `waiting`.
  Block now, next, waiting;
  place_block(&now, work, 0);
  place_block(&next, work, 1);
  place_block(&waiting, work, 2);
  EACH_CHUNK(i) set(&now, i, load_piece(between_launches + 4 * i, 1));

  NO_UNROLL
  for (u32 step = first_step, mixes_left = 0;; step += mixes_left == 0) {
    if (step == end_step) {
      if (writes) {
        EACH_CHUNK(i) store_piece(between_launches + 4 * i, 1, get(&now, i));
      }
      step++;
    }
    // A team that has finished goes on, to no effect, until its whole warp has finished.
    u32 busy = step < end_step, chosen = get(&now, CHUNKS - 1).of[0] & (n - 1);
#if TEAM > 1
    if (KEEP_EVERY > 1) {
      UNROLLED(i, 3) busy |= from_xor(busy, TEAM << i, exchange);
    }
    chosen = shuffle_in_team(chosen, 0, TEAM);
#endif
    if (!busy) break;

    if (step < n) {
      // The first n steps write the table.
      GLOBAL unit *kept = table + (u64)(step / KEEP_EVERY) * BLOCK_QUADS;
      if (writes && step % KEEP_EVERY == 0) {
        EACH_CHUNK(i) store_piece(kept + 4 * i, 1, get(&now, i));
      }
    } else {
      // The other n steps each xor in a random block of the table, once it has been recomputed.
      if (KEEP_EVERY == 1 || mixes_left == 0) {
        GLOBAL const unit *kept = table + (u64)(chosen / KEEP_EVERY) * BLOCK_QUADS;
        move_block(&waiting, &now);
        EACH_CHUNK(i) set(&now, i, load_piece(kept + 4 * i, 1));
        mixes_left = chosen % KEEP_EVERY + 1;
      }
      if (--mixes_left == 0) {
        EACH_CHUNK(i) set(&now, i, xor_of(get(&now, i), get(&waiting, i)));
      }
    }

    // BlockMix, which puts the even chunks first and the odd chunks after them.
    Piece x = get(&now, CHUNKS - 1);
    EACH_CHUNK(i) {
      x = salsa(xor_of(x, get(&now, i)));
      set(&next, i / 2 + i % 2 * R, x);
    }
    move_block(&now, &next);
  }
}
