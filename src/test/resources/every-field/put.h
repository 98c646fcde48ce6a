#define PUT(value) *out++ = (byte)(value)
