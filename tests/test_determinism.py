"""Output is the same to the byte, whatever the hash seed, the addresses and the workers."""

import hashlib
import json
import sys

from tests.api.support import output_of, start_python
from tests.helpers import PROGRAMS, ROOT, needs_linux

KERNELS = ROOT / "tests" / "openmp" / "programs" / "kernels.c"
X86_64 = "-c -O2 -g --target=x86_64-linux-gnu -march=x86-64-v3"
AARCH64 = "-c -O2 -g --target=aarch64-linux-gnu"
JOBS = [
    ("mixed.c", X86_64),
    ("mixed.c", AARCH64),
    ("mixed.c", "-S -O0 -g -fsanitize=undefined"),
    (PROGRAMS / "language" / "nest_limits.c", X86_64),
    (PROGRAMS / "language" / "wide_numbers.c", AARCH64),
    (KERNELS, "--emit=ptx -O2 -fopenmp"),
    (KERNELS, "--emit=hsail -O2 -fopenmp"),
]


def histogram(a, b, limit):
    counts, total, best = {0: 0}, 0, None
    for i in range(len(a)):
        if a[i] > limit:
            counts[int(a[i])] = counts.get(int(a[i]), 0) + 1
            best = i
        total += a[i] * b[i]
    return (a * b + total).sum(), len(counts), best


def digests(workers):
    import numpy as np

    from saphir import jit
    from saphir.cli.flags import parse
    from saphir.driver import stages
    from saphir.driver.pool import Pool
    from saphir.support.options import Context

    stages.LARGE_MODULE = 100
    outputs = {}
    for path, flags in JOBS:
        request = parse(["-w", *flags.split()])
        target, context = stages.make_target(request.options), Context(request.options)
        pool = Pool(workers) if workers else None
        data = stages.compile_file(str(path), request.product, target, context, pool)
        assert context.distribute or not workers or path != "mixed.c"
        outputs[f"{path} {flags}"] = data
    function, args = jit(histogram), (np.ones(3), np.ones(3, np.float32), 1)
    outputs["jit"] = (function.ir(*args) + function.assembly(*args)).encode()
    assert all(len(data) > 1000 for data in outputs.values())
    return {name: hashlib.sha256(data).hexdigest() for name, data in outputs.items()}


@needs_linux
def test_output_does_not_vary(tmp_path):
    from tests.driver.test_batches import SOURCE

    (tmp_path / "mixed.c").write_text(SOURCE)
    found = []
    # Another allocator puts objects in another order, and so changes that of a set of them.
    for seed, allocator, workers in ((0, "pymalloc", 0), (1, "malloc", 1), (77, "pymalloc", 3)):
        variables = {"PYTHONHASHSEED": str(seed), "PYTHONMALLOC": allocator}
        variables["PYTHONPATH"] = f"{ROOT / 'src'}:{ROOT}"
        variables["SAPHIR_CACHE_DIR"] = str(tmp_path / str(seed))
        process = start_python("-m", "tests.test_determinism", workers, cwd=tmp_path, **variables)
        found.append(json.loads(output_of(process)))
    assert found[0] == found[1] == found[2]


if __name__ == "__main__":
    print(json.dumps(digests(int(sys.argv[1]))))
