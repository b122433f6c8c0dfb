"""`saphir explore`: write a page that shows what the compiler does with a file."""

from __future__ import annotations

import os

from saphir.cli.compilation import compilation
from saphir.cli.flags import parse
from saphir.cli.reporting import say
from saphir.driver import stages
from saphir.driver.output import check_outputs, write_output
from saphir.support import languages
from saphir.support.diagnostics import CompileError

_HELP = """\
usage: saphir explore FILE [OPTION]... [-o PAGE.html]

Compile a file of C or IR (.sir), and write one web page that works offline. It shows the source
with remarks, the IR after each pass, the assembly, the control-flow graph and what analyses found.

  -O0 ... -O3       the level; the default is -O2
  -march=CPU        the CPU to optimize for; x86-64-v3 has AVX2, and x86-64-v4 AVX-512
  --target=TRIPLE   another processor, such as aarch64-linux-gnu
  --emit=ptx|hsail  the code for a GPU
  -o PATH           where to write; the default is the file's name with .html, in this folder

The other flags of saphir-cc apply too, such as -I, -D and -ffast-math."""


def explore(arguments: list[str]) -> int:
    if "--help" in arguments:
        print(_HELP)
        return 0
    request = parse(arguments, level=2)
    request.check_files()
    product = request.product if request.product in (stages.PTX, stages.HSAIL) else stages.ASSEMBLY
    language = next(iter(request.languages.values()), "")
    is_source = language in (languages.C, languages.PREPROCESSED_C, languages.IR)
    if len(request.files) != 1 or not is_source:
        raise CompileError("`saphir explore` takes one .c or .sir file")
    if request.product not in (None, product, stages.OBJECT):
        raise CompileError("`saphir explore` compiles all the way to assembly, PTX or HSAIL")
    path, options = request.files[0], request.options
    stem = "explore" if path == "-" else os.path.splitext(os.path.basename(path))[0]
    output = request.output or stem + ".html"
    check_outputs([output], request.files)

    from saphir.explore.graphs import can_draw
    from saphir.explore.page import write_page
    from saphir.explore.recorder import Recorder

    target = stages.make_target(options)
    with compilation(request) as (path, context):
        recorder = Recorder(context, "ir" if language == languages.IR else "c")
        stages.compile_file(path, product, target, context)
    facts = ["-Os" if options.for_size else f"-O{options.level}"]
    facts += [target.name, options.march] if product == stages.ASSEMBLY else [product.upper()]
    title = os.path.basename(path)
    page = write_page(recorder, context.diagnostics.remarks, title, [f for f in facts if f])
    write_output(output, page.encode())
    if not can_draw():
        say("saphir: note: to draw control-flow graphs, run: pip install fast-sugiyama")
    return 0
