"""Every intrinsic of our headers gives what gcc's gives, on seeded inputs.

gcc supplies the prototypes. One source wraps each intrinsic in a function that reads its arguments
from memory and writes its result there. Both compilers build it, and the results are compared.
"""

import ctypes
import random
import re
import struct
import subprocess

import pytest

from tests.helpers import ROOT, build_and_run, needs, needs_avx2, saphir

pytestmark = [needs_avx2, needs("gcc")]

FLAGS = ["-march=haswell", "-maes", "-mpclmul"]
SLOT, SLOTS, RESULT = 64, 33, 33 * 64  # Each argument has a slot, and pointers point beyond those.
SIZE = RESULT + 1024
# What has no result to compare, and what gcc has only as a macro.
UNTESTED = r"csr|fence|pause|prefetch|clflush|zeroupper|zeroall|undefined|rdtsc|xgetbv"
ONLY_MACROS = {
    **dict.fromkeys(["_mm_test_all_zeros", "_mm_test_mix_ones_zeros"], "_mm_testz_si128"),
    "_mm_test_all_ones": "_mm_movemask_epi8",
    **{
        f"_mm{w}_{f}_p{t}": f"_mm{w}_sqrt_p{t}"
        for w in ("", 256)
        for f in ("floor", "ceil")
        for t in "sd"
    },
    **{f"_mm_{f}_s{t}": f"_mm_add_s{t}" for f in ("floor", "ceil") for t in "sd"},
    **{"_bit_scan_forward": "__bsfd", "_bit_scan_reverse": "__bsrd", "_bswap": "__bswapd"},
    **{"_bswap64": "__bswapq", "_popcnt32": "__popcntd", "_popcnt64": "__popcntq"},
    **{"_rotl": "__rold", "_rotr": "__rord", "_lrotl": "__rolq", "_lrotr": "__rorq"},
    **{
        "_rotwl": "__rolw",
        "_rotwr": "__rorw",
        "_andn_u32": "__andn_u32",
        "_andn_u64": "__andn_u64",
    },
    **{"_tzcnt_u16": "__tzcnt_u16", "_mm_broadcastsi128_si256": "_mm256_broadcastsi128_si256"},
    "_mm_broadcastsd_pd": "_mm_movedup_pd",
}
# The values that gcc takes as the last argument, where that must be a constant.
IMMEDIATES = (
    (r"gather", [1, 2, 4, 8]),
    (r"(extract|insert)[fi]128|_mm_(extract|insert)_epi64", range(2)),
    (r"_mm_(blend|shuffle|permute)_pd|_mm_extract_ps|_mm_\w+t_epi32|256_\w+t_epi64", range(4)),
    (r"_mm_\w+t_epi16|256_\w+t_epi32", range(8)),
    (r"round|_mm_blend_(ps|epi32)|256_(blend|shuffle|permute)_pd|_mm_\w+t_epi8|t_epi16", range(16)),
    (r"_cmp_|t_epi8|alignr|li_si\d|li_epi128", range(32)),
    (r"cmp[ei]str", range(128)),
    (r"", range(256)),
)


def our_intrinsics():
    """Map each name to its parameters, through any alias."""
    text = "".join(
        p.read_text() for p in (ROOT / "src/saphir/frontend/c/include").glob("*intrin.h")
    )
    params = dict(re.findall(r"#define (\w+)\((.*?)\)", text))
    params |= {name: params[to] for name, to in re.findall(r"#define (\w+) (_\w+)\n", text)}
    is_public = re.compile(rf"(?!__mm_|_MM_|.*({UNTESTED}))").match
    return {name: listed for name, listed in sorted(params.items()) if is_public(name)}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """List each wrapper's intrinsic, source, parameter types and result type."""
    notes = tmp_path_factory.mktemp("prototypes") / "notes"
    command = [
        "gcc",
        "-O2",
        "-fsyntax-only",
        "-aux-info",
        notes,
        "-include",
        "x86intrin.h",
        "-xc",
        "-",
    ]
    subprocess.run(command, input="", check=True, text=True, timeout=120)
    found = re.findall(r"\*/ extern (.*?) ?(\w+) \((.*?)\);", notes.read_text())
    prototypes = {name: (result, params) for result, name, params in found}
    rng, cases = random.Random(1), []
    for name, ours in our_intrinsics().items():
        result, params = prototypes.get(name) or prototypes[ONLY_MACROS[name]]
        types = [re.sub(r"\w+$", "", p).strip() for p in params.split(", ") if p != "void"]
        args = [
            f"({type})(memory + {RESULT + 512 + 64 * n})"
            if "*" in type
            else f"*({type} *)(memory + {n * SLOT})"
            for n, type in enumerate(types)
        ]
        if "gather" in name:
            index = ours.split(", ").index("index") if "index" in ours else 0
            lane = "int" if "i32gather" in name else "long"
            vector = f"{lane} __attribute__((vector_size(sizeof({types[index]}))))"
            args[index] = f"({types[index]})(({vector}){args[index]} >> (8 * sizeof({lane}) - 5))"
        lasts = args[-1:] or [""]
        if ours.endswith(("imm", "scale")):
            allowed = next(values for pattern, values in IMMEDIATES if re.search(pattern, name))
            lasts = rng.sample(allowed, 2)
        elif re.search(r"_s[lr][la]i_epi", name):
            lasts += [rng.randrange(16), rng.randrange(16, 70)]
        for last in lasts:
            call = f"{name}({', '.join([*args[:-1], str(last)])})"
            if re.search(r"cast\w+128_\w+256", name):  # The upper half is unspecified.
                call = f"_mm256_castsi256_si128((__m256i){call})"
            body = f"__auto_type r = {call}; __builtin_memcpy(memory + {RESULT}, &r, sizeof r);"
            if result == "void":
                body = call + ";"
            cases.append((name, f"void f{len(cases)}(char *memory) {{ {body} }}\n", types, result))
    return cases


def library(folder, name, cases, *command):
    source, output = folder / f"{name}.c", folder / f"{name}.so"
    source.write_text("#include <x86intrin.h>\n" + "".join(case[1] for case in cases))
    args = [*command[1:], "-w", "-shared", "-fPIC", source, "-o", output]
    if command[0] == "gcc":
        subprocess.run(["gcc", *args], check=True, timeout=300)
    else:
        done = saphir("cc", *args, text=True)
        assert done.returncode == 0, done.stderr
    return ctypes.CDLL(str(output))


@pytest.fixture(scope="module")
def theirs(cases, tmp_path_factory):
    return library(tmp_path_factory.mktemp("gcc"), "theirs", cases, "gcc", "-O1", "-madx", *FLAGS)


def float_format(type):
    if re.search(r"__m\d+d|double", type):
        return "d"
    return "f" if re.search(r"__m(128|256)\b|float", type) else ""


def fill(rng, name, type):
    """Make the bytes of one argument, rich in the values where instructions differ."""
    format = float_format(type)
    if format and not re.search(r"_(and|or|xor|test|movemask|blendv)", name):
        special = [0.0, -0.0, 0.5, 1.5, 2.5, -1.0, 3e9, -3e9, 1e30, float("inf")]
        special += [] if "comi" in name else [float("nan")]  # gcc before 15 differs from Intel.
        count = SLOT // struct.calcsize(format)
        lanes = [rng.choice([rng.choice(special), rng.uniform(-99, 99)]) for _ in range(count)]
        return struct.pack(f"{count}{format}", *lanes)
    width = rng.choice([1, 2, 4, 8, 16])
    top = 1 << 8 * width - 1
    choices = [0, top - 1, top, 2 * top - 1] if "_bs" not in name and "scan" not in name else [1]
    lanes = [
        rng.choice([rng.choice(choices), rng.randrange(1, 70), rng.getrandbits(8 * width) | 1])
        for _ in range(SLOT // width)
    ]
    return b"".join(lane.to_bytes(width, "little") for lane in lanes)


def run(function, before, name, result):
    space = ctypes.create_string_buffer(SIZE + 64)
    address = -(-ctypes.addressof(space) // 64) * 64
    ctypes.memmove(address, before, SIZE)
    function(ctypes.c_void_p(address))
    after, format = ctypes.string_at(address + RESULT, SIZE - RESULT), float_format(result)
    if format and re.search(r"add|sub|mul|div|sqrt|_dp_|cvt", name):  # Any NaN will do.
        return repr(list(struct.iter_unpack(format, after[:32]))), after[32:]
    return after


@pytest.mark.parametrize(
    ("flags", "lacking", "step"),
    [
        (["-O2", *FLAGS], "$^", 1),
        (["-O0", "-mavx", "-maes", "-mpclmul", "-mbmi", "-mbmi2"], r"256_.*(ep[iu]|8x32)|v_epi", 5),
        (["-O1", "-msse4.2"], r"256|aes|clmul|_cmp_|permutevar|v_epi|bextr|bzhi|pdep|pext", 3),
    ],
)
def test_against_gcc(cases, theirs, flags, lacking, step, tmp_path):
    chosen = [case for case in cases if not re.search(lacking, case[0])][::step]
    ours, rng, wrong = library(tmp_path, "ours", chosen, "saphir", *flags), random.Random(2), []
    for name, source, types, result in chosen:
        function = source.split("(")[0].split()[1]
        for _ in range(8):
            slots = [fill(rng, name, type) for type in types]
            if len(slots) > 1 and types[0] == types[1] and rng.random() < 0.3:
                slots[1] = slots[0]
            before = b"".join(slots).ljust(RESULT + 64, b"\0") + rng.randbytes(SIZE - RESULT - 64)
            outcomes = [run(side[function], before, name, result) for side in (ours, theirs)]
            if outcomes[0] != outcomes[1]:
                wrong.append(name)
                break
    assert len(chosen) > 100
    assert wrong == []


def test_the_state_of_the_processor(tmp_path):
    source = tmp_path / "state.c"
    source.write_text("""
        #include <x86intrin.h>
        int main(void) {
          unsigned saved = _mm_getcsr(), core;
          volatile float half = 2.5f;
          float *p = _mm_malloc(9, 64);
          int rounded;
          __m128 a = _mm_setr_ps(0, 1, 2, 3), b = a + 4, c = a + 8, d = a + 12;
          _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
          rounded = _mm_cvtss_si32(_mm_set_ss(half));
          _mm_setcsr(saved);
          _mm_sfence(), _mm_lfence(), _mm_mfence(), _mm_pause(), _mm256_zeroupper();
          _mm_clflush(p), _mm_prefetch(p, _MM_HINT_T0);
          _MM_TRANSPOSE4_PS(a, b, c, d);
          if ((long)p % 64 || !__rdtsc() || !__rdtscp(&core) || !(_xgetbv(0) & 1)) return 1;
          return rounded + 10 * b[2];
        }""")
    assert build_and_run(source, tmp_path, "-O2", "-std=c89", "-Wall", "-Werror").returncode == 93


def test_an_instruction_needs_its_feature(tmp_path):
    source = tmp_path / "shuffle.c"
    source.write_text(
        "#include <immintrin.h>\n__m128i f(__m128i a) { return _mm_shuffle_epi8(a, a); }"
    )
    done = saphir("cc", "-c", source, "-o", tmp_path / "shuffle.o", text=True)
    assert done.returncode == 1
    assert "shuffle.c:2:" in done.stderr
    assert "'pshufb' needs -mssse3" in done.stderr
