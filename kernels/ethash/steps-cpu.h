// The steps of an Ethash hash on a CPU, which its three programs share. Keccak takes eight nonces at once.
#pragma once

#include "cells.h"
#include "keccak.h"
#include "mix-cpu.h"
#include "modulus.h"
#include "tables.h"
#include "words.h"

#define READS 64

// Sets `a` to the padded messages whose hashes are the seeds of eight nonces.
INLINE void set_seed_messages(cell a[25], const Header *header, u64 first_nonce) {
  UNROLLED(i, 4) a[i] = join_words(header->word[2 * i], header->word[2 * i + 1]);
  a[4] = first_nonce + CELL_ELEMENTS;
  pad_message(a, 5, BLOCK_OF_512);
}

// Starts eight mixes from the seeds in `a`. `seeds` gets those as cells, and `seed_word` the first word of each.
INLINE void take_seeds(cell seeds[8], Mix mix[8], u32 seed_word[8], cell a[25]) {
  UNROLLED(i, 8) seeds[i] = a[i];
  transpose_cells(a);
  UNROLLED(i, 8) start_mix(mix + i, as_uint16(a[i]));
  EACH(i, 8) seed_word[i] = mix[i].word[0];
}

INLINE void start_eight(cell seeds[8], Mix mix[8], u32 seed_word[8], const Header *header, u64 first_nonce) {
  cell a[25];
  set_seed_messages(a, header, first_nonce);
  keccak_f1600(a);
  take_seeds(seeds, mix, seed_word, a);
}

// Returns the page of read number `read`.
INLINE u32 page_number(const Mix *mix, u32 seed_word, u32 read, Modulus pages) {
  return modulo(FNV1(read ^ seed_word, mix->word[read % 32]), pages);
}

INLINE void absorb_page(Mix *mix, GLOBAL const unit *page) {
  UNROLLED(i, 2) mix->part[i] = FNV1(mix->part[i], page[i]);
}

// Sets `a` to the padded messages of eight final hashes, and `digests` to the mix digests among them.
INLINE void set_final_messages(cell a[25], cell digests[8], const cell seeds[8], const Mix mix[8]) {
  UNROLLED(i, 8) digests[i] = as_ulong8(digest_of(mix + i));
  transpose_cells(digests);
  UNROLLED(i, 8) a[i] = seeds[i];
  UNROLLED(i, 4) a[8 + i] = digests[i];
  pad_message(a, 12, BLOCK_OF_256);
}

// Writes each of the eight final hashes in `a`, followed by its mix digest.
INLINE void write_results(GLOBAL unit *out, cell a[25], const cell digests[8]) {
  UNROLLED(i, 4) a[4 + i] = digests[i];
  transpose_cells(a);
  UNROLLED(i, 8) out[i] = as_uint16(a[i]);
}

INLINE void finish_eight(GLOBAL unit *out, const cell seeds[8], const Mix mix[8]) {
  cell a[25], digests[8];
  set_final_messages(a, digests, seeds, mix);
  keccak_f1600(a);
  write_results(out, a, digests);
}
