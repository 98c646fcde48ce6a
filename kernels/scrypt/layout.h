// How scrypt (RFC 7914) lies in memory. A hash has its P blocks, and then every KEEP_EVERY-th of the N that it writes.
// A block is 2 R chunks of 16 words. Each quad of a chunk has the inputs of one of Salsa20's quarter rounds.

#ifndef KEEP_EVERY
#define KEEP_EVERY 1
#endif
#ifndef TEAM
#define TEAM 1
#endif

#define CHUNKS (2 * R)
#define WORD_AT(place) (((place) / 4 * 5 + (place) % 4 * 4) % 16)
