// The dataset's kind and key, from pack.json's dataset_kind and dataset_seed.

#define MEMORY_HARD 0
#define KEY_0 0xff637579u
#define KEY_1 0x99299d60u
#define KEY_2 0x116bb402u
#define KEY_3 0x7f4bbf03u
#define KEY_4 0x0fc6dbfdu
#define KEY_5 0x051c7be1u
#define KEY_6 0x4de4847eu
#define KEY_7 0x101167f6u
