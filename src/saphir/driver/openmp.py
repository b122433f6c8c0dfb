"""Compiles the OpenMP run time in `lib/openmp/`, once for each build of saphir."""

from __future__ import annotations

import os

from saphir.driver.cache import Cache, make_key
from saphir.driver.fingerprint import PACKAGE
from saphir.objects.flat import flatten, inflate
from saphir.objects.model import ObjectFile
from saphir.support.options import Context, Options

_FOLDER = os.path.join(PACKAGE, "lib", "openmp")


def runtime_object(part: str, triple: str = "") -> ObjectFile:
    """Return `host`, the pool and the `omp_` calls, or `devices`, which offloading adds to that."""
    cache, key = Cache(), make_key("openmp", part, triple)
    flat = cache.get(key)
    if flat is None:
        flat = flatten(_compile(part, triple))
        cache.put(key, flat)
    return inflate(flat)


def with_runtime(
    kind: str, arguments: list[str], objects: dict[int, bytes], options: Options
) -> list[str]:
    """Add the run time to what `binutils.link` takes, and return the longer arguments."""
    from saphir.objects.archive import write_archive
    from saphir.objects.elf import write_elf

    objects[len(arguments)] = write_elf(runtime_object("host", options.triple))
    devices = runtime_object("devices", options.triple)
    objects[len(arguments) + 1] = write_archive("devices.o", devices)
    # The workers outlive any call, so their code must not be unloaded.
    stay = ["-z", "nodelete"] if kind == "shared" else []
    return [
        *arguments,
        "the OpenMP run time",
        "the offloading run time",
        "-lpthread",
        "-ldl",
        *stay,
    ]


def _compile(part: str, triple: str) -> ObjectFile:
    from saphir.driver import stages
    from saphir.driver.headers import STANDARD_HEADERS

    options = Options(level=2)
    options.triple, options.pic = triple, True
    target = stages.make_target(options)
    target.system_include_paths = [STANDARD_HEADERS]
    return stages.compile_object(os.path.join(_FOLDER, f"{part}.c"), target, Context(options))
