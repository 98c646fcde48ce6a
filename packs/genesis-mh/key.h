// The dataset's kind and key, from pack.json's dataset_kind and dataset_seed.

#define MEMORY_HARD 1
#define KEY_0 0x84bc3e78u
#define KEY_1 0xa4e2c00bu
#define KEY_2 0x43c439fdu
#define KEY_3 0xc185f3f9u
#define KEY_4 0xf5dcc1acu
#define KEY_5 0x9d92f755u
#define KEY_6 0xd8160b48u
#define KEY_7 0x849d15a5u
