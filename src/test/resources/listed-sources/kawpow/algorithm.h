// From pack.json's family.

#define PARENTS 512
#define READ_BYTES 256
