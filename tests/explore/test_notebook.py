"""A real notebook, with a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from tests.helpers import ROOT
from tools.manual.pages import blocks

(MANUAL,) = [block for block in blocks(ROOT / "docs/explorer.md") if block.language == "ipython"]
CELLS = dict(zip(("load", "magic", "call"), MANUAL.text.split("\n\n"), strict=True)) | {
    "flags": "%%saphir lib -O1 -DSTEP=5\nint count;\nstatic int step(void) { return STEP; }\n"
    "void bump(void) { count += step(); }",
    "names": "bump(); lib.count, 'step' in globals(), 'count' in globals()",
    "bad source": "%%saphir\nlong triangle(long n) {\n    return m;\n}",
    "bad flag": "%%saphir --fast\nint x;",
    "call again": "triangle(3)",
    "jit": "import saphir\n@saphir.jit\ndef twice(x):\n    return x + x\ntwice.explore(1.5)",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    folder = tmp_path_factory.mktemp("jupyter")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT / "src"))
        for name in ("IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(folder))
        NotebookClient(notebook, timeout=300, startup_timeout=300, allow_errors=True).execute()
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


def result(outputs, kind="text/plain"):
    (output,) = outputs
    assert output.output_type == "execute_result", output
    return output.data[kind]


def test_the_magic_defines_the_functions_that_are_not_static(outputs):
    assert outputs["load"] == outputs["flags"] == []
    assert result(outputs["call"]) == "5050"
    assert result(outputs["names"]) == "(5, False, False)"


def test_an_error_names_its_line_and_leaves_the_old_function(outputs):
    source, flag = ["".join(o.text for o in outputs[name]) for name in ("bad source", "bad flag")]
    assert "<cell>:3:12: error:" in source and "Traceback" not in source
    assert "unrecognized arguments: --fast" in flag
    assert result(outputs["call again"]) == "6"


@pytest.mark.parametrize(("cell", "line"), [("magic", "sum += i"), ("jit", "return x + x")])
def test_the_inline_view_works(outputs, visit, cell, line):
    page = visit(f"<!doctype html>{result(outputs[cell], 'text/html')}", ready="iframe", width=900)
    frame = page.frame_locator("iframe")
    frame.locator("body[data-function]").wait_for()
    frame.locator("#source .row", has_text=line).click()
    expect(frame.locator("#source .row.lit")).to_contain_text(line)
    assert "ret" in frame.locator("#assembly").text_content()
