// scrypt's steps on a GPU, with a TEAM of threads for each hash. A block that was not kept is computed again from the
// last one that was. Each turn of the loop is one BlockMix, so that no team waits while its neighbours recompute.

#ifndef SHAPE_CPU

#if LANES_PER_THREAD != 1 || KEEP_EVERY < 1 || (defined(SHAPE_SUB_GROUP) && GROUP_SIZE != 32)
#error "a GPU shape needs a lanes_per_thread of 1 and a KEEP_EVERY from 1, and sub-group a group_size of 32"
#endif

INLINE Piece load_piece(GLOBAL const unit *at, u32 stride) {
  Piece piece;
  EACH(i, OWN_QUADS) {
    const unit quad = at[i * stride];
    piece.of[4 * i] = quad.x, piece.of[4 * i + 1] = quad.y, piece.of[4 * i + 2] = quad.z, piece.of[4 * i + 3] = quad.w;
  }
  return piece;
}

INLINE void store_piece(GLOBAL unit *at, u32 stride, Piece piece) {
  EACH(i, OWN_QUADS) at[i * stride] = QUAD(piece.of[4 * i], piece.of[4 * i + 1], piece.of[4 * i + 2], piece.of[4 * i + 3]);
}

// A thread works on its pieces of three blocks. They are in registers if two fit, and otherwise in the buffer `work`.
#if CHUNKS * OWN_QUADS <= 16
#define DECLARE_BLOCK(name, number) Piece name[CHUNKS]
#define EACH_CHUNK(i) EACH(i, CHUNKS)
#define GET(block, i) block[i]
#define SET(block, i, piece) block[i] = piece
#define MOVE(to, from) EACH_CHUNK(i) to[i] = from[i]
#else
#define DECLARE_BLOCK(name, number) GLOBAL unit *name = work + ((u64)GROUP_ID * 3 + number) * CHUNKS * OWN_QUADS * GROUP_SIZE + THREAD_IN_GROUP
#define EACH_CHUNK(i) _Pragma("unroll 2") for (u32 i = 0; i < CHUNKS; i++)
#define GET(block, i) load_piece(block + (u64)(i) * OWN_QUADS * GROUP_SIZE, GROUP_SIZE)
#define SET(block, i, piece) store_piece(block + (u64)(i) * OWN_QUADS * GROUP_SIZE, GROUP_SIZE, piece)
#define MOVE(to, from) { GLOBAL unit *spare = to; to = from, from = spare; }
#endif

// Teams of four stay past `count`, since the shuffles need them, but write nothing.
LARGE_KERNEL SUB_GROUPS_OF(16) void mix_memory(DATASET_PARAMETERS, u64 bytes_each, u32 n, GLOBAL unit *work, u32 loop, u32 first_step, u32 end_step, u32 count) {
  DECLARE_EXCHANGE;
  if (first_step >= end_step || (TEAM == 1 && OWN_LANE >= count)) return;
  const Dataset memory = DATASET_FROM_PARAMETERS;
  const bool writes = OWN_LANE / TEAM < count;
  GLOBAL unit *own = memory_of(&memory, bytes_each, min(OWN_LANE / TEAM, count - 1)) + THREAD_IN_GROUP % TEAM;
  GLOBAL unit *between_launches = own + loop * CHUNKS * 4, *kept = own + P * CHUNKS * 4;
  DECLARE_BLOCK(now, 0);
  DECLARE_BLOCK(next, 1);
  DECLARE_BLOCK(waiting, 2);
  EACH_CHUNK(i) SET(now, i, load_piece(between_launches + 4 * i, 1));

  NO_UNROLL for (u32 step = first_step, mixes_left = 0;; step += mixes_left == 0) {
    if (step == end_step) {
      if (writes) EACH_CHUNK(i) store_piece(between_launches + 4 * i, 1, GET(now, i));
      step++;
    }
    // A team that has finished goes on for nothing until its whole warp has.
    u32 busy = step < end_step, chosen = GET(now, CHUNKS - 1).of[0] & (n - 1);
#if TEAM > 1
    if (KEEP_EVERY > 1) EACH(i, 3) busy |= FROM_XOR(busy, TEAM << i);
    chosen = FROM_TEAM(chosen, 0, TEAM);
#endif
    if (!busy) break;

    if (step < n) {
      GLOBAL unit *block = kept + (u64)(step / KEEP_EVERY) * CHUNKS * 4;
      if (writes && step % KEEP_EVERY == 0) EACH_CHUNK(i) store_piece(block + 4 * i, 1, GET(now, i));
    } else {
      if (KEEP_EVERY == 1 || mixes_left == 0) {
        GLOBAL const unit *block = kept + (u64)(chosen / KEEP_EVERY) * CHUNKS * 4;
        MOVE(waiting, now);
        EACH_CHUNK(i) SET(now, i, load_piece(block + 4 * i, 1));
        mixes_left = chosen % KEEP_EVERY + 1;
      }
      if (--mixes_left == 0) EACH_CHUNK(i) SET(now, i, xor_of(GET(now, i), GET(waiting, i)));
    }

    Piece x = GET(now, CHUNKS - 1);
    EACH_CHUNK(i) {
      x = salsa(xor_of(x, GET(now, i)));
      SET(next, i / 2 + i % 2 * R, x);
    }
    MOVE(now, next);
  }
}

#endif
