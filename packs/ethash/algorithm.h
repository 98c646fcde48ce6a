// From pack.json's family.

#define PARENTS 256
#define READ_BYTES 128
