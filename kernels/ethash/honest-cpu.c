// Ethash on a CPU, with the whole dataset stored.
//
// A hash's two Keccak permutations take a core a third as long as its reads, and the memory must not stand idle
// meanwhile. So a thread takes its nonces in shifts of IN_FLIGHT. One shift makes its reads between the rounds of the
// permutations that finish the shift before it and start the shift after it.
#include "mix-cpu.h"
#include "modulus.h"
#include "steps-cpu.h"
#include "stored-cpu.h"
#include "threads.h"

// A shift reads in turns. In each turn, a set of 16 nonces mixes in one page each.
#define SET 16
#define SETS (IN_FLIGHT / SET)
// Each eight nonces take two permutations.
#define TURNS_PER_PERMUTATION (8 * READS / SET / 2)

#if IN_FLIGHT % SET != 0
#error "Ethash on a CPU needs an IN_FLIGHT that is a multiple of 16"
#endif

typedef struct {
  cell seeds[IN_FLIGHT];
  Mix mix[IN_FLIGHT];
  union {
    uint16 of_set[SETS];
    u32 of[IN_FLIGHT];
  } seed_word;
} Shift;

// The address of the page that each nonce of the reading shift needs next.
typedef union {
  ulong8 of_half_set[2 * SETS];
  u64 of[IN_FLIGHT];
} NextPages;

typedef struct {
  PRIVATE Shift *shift;
  // `volatile` passes the addresses through memory, which is cheaper than extracting each from its vector.
  PRIVATE volatile NextPages *next;
  const Dataset *dataset;
  Modulus pages;
  u32 turns_taken;
} Reader;

// This is item_at for eight items.
INLINE ulong8 addresses_of(const Dataset *dataset, uint8 numbers) {
  const ulong8 items = convert_ulong8(numbers);
  ulong8 part = (size_t)dataset->part[0];
  if (is_in_one_buffer(dataset)) return part + items * ITEM_BYTES;
  ROLLED(i, MOST_PARTS) part = items >> dataset->shift == i ? (size_t)dataset->part[i] : part;
  return part + (items & ((1u << dataset->shift) - 1)) * ITEM_BYTES;
}

INLINE void request_first_pages(Reader *reader) {
  EACH(n, IN_FLIGHT) {
    const u32 number = page_number(reader->shift->mix + n, reader->shift->seed_word.of[n], 0, reader->pages);
    reader->next->of[n] = (size_t)request_page(reader->dataset, number);
  }
}

// One set mixes its pages in, and works out its next ones. Those are requested during the following turn, because a
// request that had to wait for its page's address would hold up the core.
INLINE void take_turn(Reader *reader) {
  const u64 set = reader->turns_taken % SETS, previous = (reader->turns_taken + SETS - 1) % SETS;
  const u32 next_read = reader->turns_taken++ / SETS + 1;
  PRIVATE volatile NextPages *next = reader->next;
  PRIVATE Mix *mix = reader->shift->mix + set * SET;
  uint16 words;
  UNROLLED(i, SET) {
    prefetch_page((GLOBAL const unit *)next->of[previous * SET + i]);
    absorb_page(mix + i, (GLOBAL const unit *)next->of[set * SET + i]);
    words[i] = mix[i].word[next_read % 32];
  }
  if (next_read == READS) return;
  // This is page_number for the whole set.
  const uint16 pages = modulo_each(FNV1(next_read ^ reader->shift->seed_word.of_set[set], words), reader->pages);
  next->of_half_set[2 * set] = addresses_of(reader->dataset, pages.lo * ITEMS_PER_PAGE);
  next->of_half_set[2 * set + 1] = addresses_of(reader->dataset, pages.hi * ITEMS_PER_PAGE);
}

// Permutes `a` if `permuting`, and takes a permutation's share of the turns if `reading`.
INLINE void permute_and_read(cell a[25], bool permuting, Reader *reader, bool reading) {
  ROLLED(round, KECCAK_ROUNDS) {
    if (permuting) keccak_f1600_round(a, round);
    if (reading && round * TURNS_PER_PERMUTATION % KECCAK_ROUNDS < TURNS_PER_PERMUTATION) take_turn(reader);
  }
}

// Writes the final hash and the mix digest of `count` nonces, which is a multiple of 32.
KERNEL void hash_nonces(GLOBAL unit *out, GLOBAL unit *part0, GLOBAL unit *part1, GLOBAL unit *part2,
                        GLOBAL unit *part3, GLOBAL unit *part4, GLOBAL unit *part5, GLOBAL unit *part6,
                        GLOBAL unit *part7, u32 part_shift, u32 page_count, u32 page_reciprocal, Header header,
                        u64 first_nonce, u32 count) {
  const Dataset dataset = {{part0, part1, part2, part3, part4, part5, part6, part7}, part_shift};
  const long start = thread_start(), end = thread_end(count);
  Shift shifts[2];
  NextPages next;

  // `first` is the first nonce of the reading shift. Nothing reads while the first shift starts or the last finishes.
  NO_UNROLL
  for (long first = start - IN_FLIGHT, which = 0; start < end && first < end + IN_FLIGHT;
       first += IN_FLIGHT, which ^= 1) {
    Reader reader = {shifts + which, &next, &dataset, {page_count, page_reciprocal}, 0};
    const bool reading = first >= start && first < end, starting = first + IN_FLIGHT < end;
    if (reading) request_first_pages(&reader);

    // The shift that starts takes the place of the one that finishes, eight nonces at a time.
    PRIVATE Shift *other = shifts + (which ^ 1);
    NO_UNROLL
    for (u32 n = 0; n < IN_FLIGHT; n += 8) {
      const long finished = first - IN_FLIGHT + n;
      const bool finishing = finished >= start && finished < end;
      cell a[25], digests[8];
      if (finishing) set_final_messages(a, digests, other->seeds + n, other->mix + n);
      permute_and_read(a, finishing, &reader, reading);
      if (finishing) write_results(out + finished, a, digests);

      set_seed_messages(a, &header, first_nonce + first + IN_FLIGHT + n);
      permute_and_read(a, starting, &reader, reading);
      take_seeds(other->seeds + n, other->mix + n, other->seed_word.of + n, a);
    }
  }
}
