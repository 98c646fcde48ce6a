// Autolykos on a GPU: a thread for each nonce, which waits for IN_FLIGHT entries at a time. An entry takes two loads.
// With PAIRED, two neighbours load the halves of one entry together, which the memory sees as one request.

#ifndef SHAPE_CPU

#if 32 % IN_FLIGHT != 0
#error "IN_FLIGHT must divide 32"
#endif

INLINE GLOBAL const unit *entry_at(const Dataset *table, u32 index) {
  return __builtin_expect(IS_IN_ONE_BUFFER(table), 1) ? table->part[0] + (u64)index * 2 : item_at(table, index / 2) + index % 2 * 2;
}

// Writes the hashes of `count` nonces. Threads past `count` stay, since their neighbours need them.
LARGE_KERNEL SUB_GROUPS_OF(16) void hash_nonces(GLOBAL unit *out, DATASET_PARAMETERS, u32 entry_count, u32 entry_reciprocal, Header header, u64 first_nonce, u32 count) {
  DECLARE_EXCHANGE;
  const Dataset table = DATASET_FROM_PARAMETERS;
  const Modulus entries = {entry_count, entry_reciprocal};
  const u64 nonce = first_nonce + OWN_LANE;
  u64 m[16], h[8], entry[4], columns[8] = {0};

  first_message(m, &header, nonce);
  blake2b(h, 32, m, FIRST_BYTES);
  GLOBAL const unit *first = entry_at(&table, (u32)first_index(h, entries));
  EACH(i, 2) {
    const unit quad = READ_ONLY(first + i);
    entry[2 * i] = (u64)quad.y << 32 | quad.x, entry[2 * i + 1] = (u64)quad.w << 32 | quad.z;
  }
  seed_message(m, entry, &header, nonce);
  blake2b(h, 32, m, SEED_BYTES);
  to_seed(h);

  const u32 side = THREAD_IN_GROUP % 2;
  NO_UNROLL for (u32 k = 0; k < 32; k += IN_FLIGHT) {
    unit quads[IN_FLIGHT][2];
    EACH(n, IN_FLIGHT) EACH(i, 2) {
      const u32 index = (u32)index_at(h, n, entries);
#if PAIRED
      quads[n][i] = read_quad(entry_at(&table, FROM_TEAM(index, i, 2)) + side);
#else
      quads[n][i] = read_quad(entry_at(&table, index) + i);
#endif
    }
    EACH(n, IN_FLIGHT) EACH(i, 2) {
      u64 *four = columns + 4 * i;
      four[0] += quads[n][i].x, four[1] += quads[n][i].y, four[2] += quads[n][i].z, four[3] += quads[n][i].w;
    }
    advance(h, IN_FLIGHT);
  }

#if PAIRED
  // Each thread has summed one half for both nonces, and trades the half of its neighbour's.
  EACH(i, 4) {
    const u64 given = side ? columns[i] : columns[4 + i];
    const u32 low = FROM_TEAM((u32)given, 1 - side, 2), high = FROM_TEAM((u32)(given >> 32), 1 - side, 2);
    columns[i] = side ? (u64)high << 32 | low : columns[i];
    columns[4 + i] = side ? columns[4 + i] : (u64)high << 32 | low;
  }
#endif
  sum_message(m, columns);
  blake2b(h, 32, m, SUM_BYTES);
  if (OWN_LANE < count) write_hashes(out + (u64)OWN_LANE * 2, h);
}

#endif
