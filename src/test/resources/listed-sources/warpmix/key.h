// The dataset's kind and key, from pack.json's dataset_kind and dataset_seed.

#define MEMORY_HARD 1
#define KEY_0 0xe3897040u
#define KEY_1 0xf3006670u
#define KEY_2 0x2b61ba48u
#define KEY_3 0x3b6ec5f3u
#define KEY_4 0x1943c713u
#define KEY_5 0x9f7eb7c0u
#define KEY_6 0x2fda91b6u
#define KEY_7 0x6ce764c8u
