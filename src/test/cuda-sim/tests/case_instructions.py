"""Single instructions, as inline PTX, against plain Python models."""
import random
import struct

from harness import case, cuda, download, get, kernel, launch, load, same, start, upload, words


def signed(x, width):
    return (x + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def from_bits(bits):
    return sum(int(bit) << i for i, bit in enumerate(bits))


def extract(a, at, length, width, is_signed):
    fill = is_signed and length and a >> min(at + length - 1, width - 1) & 1
    return from_bits(a >> at + i & 1 if i < length and at + i < width else fill for i in range(width))


def insert(a, b, at, length, width):
    return from_bits((a >> i - at if at <= i < at + length else b >> i) & 1 for i in range(width))


def permute(a, b, selectors):
    data = (b << 32 | a).to_bytes(8, "little")
    return int.from_bytes(bytes(data[s] if s < 8 else 255 * (data[s - 8] >> 7) for s in selectors), "little")


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def integer_models(kind, w):
    """In PTX, d a b c have the type's width and x y z are the low 32 bits of a b c. Models get a b c."""
    t, s, top = f"{kind}{w}", kind == "s", 1 << w
    yield f"add.{t} d,a,b", lambda a, b, c: a + b
    yield f"sub.{t} d,a,b", lambda a, b, c: a - b
    yield f"mad.lo.{t} d,a,b,c", lambda a, b, c: a * b + c
    yield f"mad.hi.{t} d,a,b,c", lambda a, b, c: (a * b >> w) + c
    yield f"or.b{w} b,b,1; div.{t} d,a,b", lambda a, b, c: quotient(a, b | 1)
    yield f"or.b{w} b,b,1; rem.{t} d,a,b", lambda a, b, c: a - quotient(a, b | 1) * (b | 1)
    yield f"min.{t} d,a,b; max.{t} d,d,c", lambda a, b, c: max(min(a, b), c)
    yield f"sad.{t} d,a,b,c", lambda a, b, c: c + abs(a - b)
    yield f"shr.{t} d,a,y", lambda a, b, c: a >> min(b % 2**32, w)
    yield f"shl.b{w} d,a,y", lambda a, b, c: a << min(b % 2**32, w)
    yield f"setp.lt.{t} p|q,a,b; setp.ge.xor.{t} p,a,c,!q; selp.{t} d,a,7,p", lambda a, b, c: a if (a >= c) != (a < b) else 7
    yield f"set.le.u32.{t} x,a,b; cvt.{t}.s32 d,x", lambda a, b, c: -(a <= b)
    yield f"slct.{t}.s32 d,a,b,z", lambda a, b, c: a if signed(c, 32) >= 0 else b
    yield f"cvt.{t}.s8 d,x", lambda a, b, c: signed(a, 8)
    yield f"cvt.sat.u8.{t} x,a; cvt.{t}.u32 d,x", lambda a, b, c: min(max(a, 0), 255)
    if s:
        yield f"abs.{t} d,a; neg.{t} d,d", lambda a, b, c: -abs(a)
    if w < 64:
        yield f".reg .b{2 * w} v; mul.wide.{t} v,a,b; mov.b{2 * w} {{c,d}},v; xor.b{w} d,d,c", lambda a, b, c: a * b >> w ^ a * b
    if w == 16:
        return
    yield f"add.cc.{t} d,a,b; addc.cc.{t} d,c,d; addc.{t} d,d,0", \
        lambda a, b, c: (v := c % top + (a + b) % top + (a % top + b % top >> w)) + (v >> w)
    yield f"sub.cc.{t} d,a,b; subc.cc.{t} d,c,d; subc.{t} d,d,0", \
        lambda a, b, c: (v := c % top - (a - b) % top - (a % top < b % top)) - (v < 0)
    yield f"mad.lo.cc.{t} d,a,b,c; madc.hi.{t} d,a,b,0", lambda a, b, c: a * b + c % top >> w
    yield f"and.b32 y,y,255; and.b32 z,z,255; bfe.{t} d,a,y,z", lambda a, b, c: extract(a, b & 255, c & 255, w, s)
    yield f"and.b32 z,z,255; bfi.b{w} d,a,b,z,13", lambda a, b, c: insert(a, b, c & 255, 13, w)
    yield f"brev.b{w} d,a", lambda a, b, c: int(f"{a % top:0{w}b}"[::-1], 2)
    yield f"popc.b{w} x,a; clz.b{w} y,b; mad.lo.u32 x,x,100,y; cvt.{t}.u32 d,x", \
        lambda a, b, c: bin(a % top).count("1") * 100 + w - (b % top).bit_length()
    yield f"bfind.{t} x,a; cvt.{t}.s32 d,x", lambda a, b, c: (~a if a < 0 else a).bit_length() - 1


def word_models():
    for mode, count in (("wrap", lambda c: c & 31), ("clamp", lambda c: min(c, 32))):
        yield f"shf.l.{mode}.b32 d,a,b,c", lambda a, b, c, n=count: (b << 32 | a) << n(c) >> 32
        yield f"shf.r.{mode}.b32 d,a,b,c", lambda a, b, c, n=count: (b << 32 | a) >> n(c)
        yield f"shf.r.{mode}.b32 d,a,a,c", lambda a, b, c, n=count: (a << 32 | a) >> n(c)
        yield f"bmsk.{mode}.b32 d,a,b", lambda a, b, c, n=count: (1 << n(b)) - 1 << n(a)
    for table in (0x00, 0x96, 0xD2, 0xE8, 0xCA, 0x1B, 0xFF):
        yield f"lop3.b32 d,a,b,c,{table}", lambda a, b, c, table=table: from_bits(
            table >> 4 * (a >> i & 1) + 2 * (b >> i & 1) + (c >> i & 1) & 1 for i in range(32))
    yield "prmt.b32 d,a,b,c", lambda a, b, c: permute(a, b, [c >> 4 * i & 15 for i in range(4)])
    for mode, pick in dict(f4e=lambda n, i: n + i, b4e=lambda n, i: (n - i) % 8, rc8=lambda n, i: n,
                           ecl=max, ecr=min, rc16=lambda n, i: n % 2 * 2 + i % 2).items():
        yield f"prmt.b32.{mode} d,a,b,c", lambda a, b, c, pick=pick: permute(a, b, [pick(c & 3, i) for i in range(4)])
    yield "mul24.hi.s32 d,a,b", lambda a, b, c: signed(a, 24) * signed(b, 24) >> 16
    yield "mad24.lo.u32 d,a,b,c", lambda a, b, c: a % 2**24 * (b % 2**24) + c
    yield "add.sat.s32 d,a,b", lambda a, b, c: min(max(signed(a, 32) + signed(b, 32), -2**31), 2**31 - 1)
    yield "dp4a.u32.s32 d,a,b,c", lambda a, b, c: c + sum((a >> i & 255) * signed(b >> i, 8) for i in (0, 8, 16, 24))
    yield ("and.b32 a,a,1; T: .branchtargets A,B; brx.idx a,T; A: mov.b32 d,b; bra E; B: mov.b32 d,c; E: not.b32 d,d",
           lambda a, b, c: ~(c if a & 1 else b))
    yield "mov.b32 d,5; setp.ne.u32 p,a,b; @!p add.u32 d,d,(1 << 4) - 2", lambda a, b, c: 5 if a != b else 19


def as_source(index, width, text):
    head = f".reg .b{width} d,a,b,c; .reg .b32 x,y,z; .reg .pred p,q; " + "".join(
        f"cvt.u{width}.u64 {name},%{i + 1}; cvt.u32.u64 {low},%{i + 1}; " for i, (name, low) in enumerate(("ax", "by", "cz")))
    return f'asm("{{ {head}{text}; cvt.u64.u{width} %0,d; }}" : "=l"(out[{index}]) : "l"(in[0]), "l"(in[1]), "l"(in[2]));'


@case()
def instructions():
    models = [(kind, width, *model) for kind in "us" for width in (16, 32, 64) for model in integer_models(kind, width)]
    models += [("u", 32, *model) for model in word_models()]
    chance = random.Random(2)
    edges = [0, 1, 7, 15, 16, 31, 32, 33, 63, 64, 200] + [2**n - d for n in (15, 16, 31, 32, 63) for d in (0, 1)] + [2**64 - 1]
    rows = [[chance.choice(edges) if chance.random() < .5 else chance.getrandbits(64) for _ in range(3)] for _ in range(1024)]
    start()
    body = "\n".join(as_source(index, width, text) for index, (_, width, text, _) in enumerate(models))
    module = load(f"""extern "C" __global__ void k(unsigned long long *in, unsigned long long *out) {{
        in += 3 * blockIdx.x; out += {len(models)} * blockIdx.x; {body} }}""", form="PTX")
    size = 8 * len(rows) * len(models)
    out = upload(bytes(size))
    launch(get(cuda.cuModuleGetFunction, module, b"k"), len(rows), 1, upload(b"".join(struct.pack("3Q", *r) for r in rows)), out)
    results = iter(memoryview(download(out, size)).cast("Q"))
    for row in rows:
        for kind, width, text, model in models:
            values = [signed(v, width) if kind == "s" else v % 2**width for v in row]
            if width == 16:  # y and z come from the 32-bit values
                values = [row[i] % 2**32 if f",{low}" == text[-2:] and i else v for i, (v, low) in enumerate(zip(values, "xyz"))]
            same(next(results), model(*values) % 2**width, f"{text} on {[hex(v) for v in row]}")


@case("", "--nvrtc 13.0")
def cache_hints():
    start()
    p = upload(struct.pack("8I", *range(1, 9)))
    launch(kernel("""unsigned a, b, c, d; unsigned long long policy;
        asm("ld.global.nc.L1::no_allocate.L2::128B.v2.u32 {%0,%1}, [%2];" : "=r"(a), "=r"(b) : "l"(p));
        asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
        asm("ld.global.L2::cache_hint.u32 %0, [%1+8], %2;" : "=r"(c) : "l"(p), "l"(policy));
        asm volatile("prefetch.global.L2 [%0];" :: "l"(p));
        d = __ldcg(p + 3) + __ldcs(p + 4) + *(volatile unsigned *)(p + 5);
        __threadfence();
        __stcs(p + 7, a + 10 * b + 100 * c + 1000 * d);"""), 1, 1, p, 0)
    same(words(p + 28, 1), [15321])
