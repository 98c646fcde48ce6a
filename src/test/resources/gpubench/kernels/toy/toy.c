// The toy hash of ToyFamily.java: each nonce fills a pad, and then walks it.

#define FACTOR 6364136223846793005ul
#define MINE (GROUP_ID * GROUP_SIZE + LOCAL_ID)
#define FILL(pad) { u64 x = seed ^ (nonce + MINE); for (u32 i = 0; i < WORDS; i++) (pad)[i] = x = x * FACTOR + 1; }
#define WALK(pad) { u64 x = 0; for (u32 i = 0; i < WORDS; i++) x = x * FACTOR + (pad)[(x >> 32) % WORDS]; out[MINE] = x; }

KERNEL void fill_pads(GLOBAL u64 *pads, u64 seed, u64 nonce, u32 count) {
  if (MINE < count) FILL(pads + (u64)MINE * WORDS)
}

KERNEL void walk_pads(GLOBAL u64 *out, GLOBAL const u64 *pads, u32 count) {
  if (MINE < count) WALK(pads + (u64)MINE * WORDS)
}

KERNEL void fill_and_walk(GLOBAL u64 *out, u64 seed, u64 nonce, u32 count) {
  u64 pad[WORDS];
  if (MINE < count) { FILL(pad) WALK(pad) }
}
