/* A minimal C host for one hash kernel: the yardstick for what Java costs. The including file supplies the lane.
 * It declares the few driver calls itself, since a pod may have gcc but no headers.
 *
 * usage: host FILL_SOURCE HASH_SOURCE FILL_GROUP FILL_LANES GROUP LANES CACHE_MIB DATASET_MIB LANE_ARGUMENT...
 * Each input line "BATCH LAUNCHES FIRST_NONCE" gets "WALL_NANOS LAST_BATCH'S_FIRST_HASH" back. The header is all zero.
 * With a BATCH of 0, it launches fill_cache for no chains and waits each time; otherwise all are queued at once. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef uint32_t u32;
typedef uint64_t u64;
typedef struct { size_t size; const void *value; } Argument;
#define ARGUMENT(x) {sizeof(x), &(x)}
#define CHECK(call) check(#call, call)

static void open_device(char **arguments);
static void *compile(const char *source);
static void *find_kernel(void *program, const char *name);
static u64 allocate(size_t bytes);
static void launch(void *kernel, u32 groups, u32 group_size, const Argument *arguments, int count);
static void finish(void);
static u64 read_first(u64 buffer);

static void check(const char *call, int status) {
  if (status) fprintf(stderr, "%s failed with status %d\n", call, status), exit(1);
}

static void *compile_file(const char *path) {
  char *source = NULL;
  size_t size = 0;
  FILE *file = fopen(path, "r");
  CHECK(!file || getdelim(&source, &size, 0, file) < 0);
  return compile(source);
}

static u64 now_nanos(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static void launch_lanes(void *kernel, u32 lanes, char **shape, const Argument *arguments, int count) {
  u32 group_size = atoi(shape[0]), per_group = group_size * atoi(shape[1]);
  launch(kernel, lanes ? (lanes + per_group - 1) / per_group : 1, group_size, arguments, count);
}

int main(int argc, char **argv) {
  CHECK(argc < 10);
  open_device(argv + 9);
  void *fill = compile_file(argv[1]), *hash = find_kernel(compile_file(argv[2]), "hash_nonces");
  size_t cache_mib = atoi(argv[7]), dataset_mib = atoi(argv[8]);
  u64 cache = allocate((cache_mib << 20) + 64), dataset = allocate(dataset_mib << 20), out = allocate(8 << 24);
  u32 zero = 0, chains = cache_mib << 8, lines = cache_mib << 14, items = dataset_mib << 14, words = dataset_mib << 18;
  void *fill_cache = cache_mib ? find_kernel(fill, "fill_cache") : NULL;
  Argument cache_arguments[] = {ARGUMENT(cache), ARGUMENT(zero), ARGUMENT(chains)};
  if (fill_cache) launch_lanes(fill_cache, chains, argv + 3, cache_arguments, 3);
  chains = 0;
  launch_lanes(find_kernel(fill, "fill_dataset"), items, argv + 3,
               (Argument[]){ARGUMENT(dataset), ARGUMENT(cache), ARGUMENT(lines), ARGUMENT(zero), ARGUMENT(items)}, 5);

  u32 header[8] = {0}, batch, launches;
  u64 nonce;
  Argument arguments[] = {ARGUMENT(out), ARGUMENT(dataset), ARGUMENT(words), ARGUMENT(lines), ARGUMENT(header), ARGUMENT(nonce), ARGUMENT(batch)};
  while (scanf("%" SCNu32 " %" SCNu32 " %" SCNu64, &batch, &launches, &nonce) == 3) {
    launch_lanes(hash, batch, argv + 5, arguments, 7); /* The warm-up. */
    finish();
    u64 start = now_nanos();
    for (u32 i = 0; i < launches; i++) {
      nonce += batch;
      if (batch) launch_lanes(hash, batch, argv + 5, arguments, 7);
      else launch_lanes(fill_cache, 0, argv + 3, cache_arguments, 3), finish();
    }
    finish();
    u64 nanos = now_nanos() - start;
    printf("%" PRIu64 " %" PRIu64 "\n", nanos, read_first(out));
    fflush(stdout);
  }
  return 0;
}
