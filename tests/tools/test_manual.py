import subprocess
import sys

import pytest

from tests.helpers import ROOT, needs, needs_linux, needs_x86_64
from tools.manual.__main__ import main
from tools.manual.pages import all_pages, anchors, blocks, links
from tools.manual.session import run_page


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def languages(page):
    return {block.language for block in blocks(page) if block.excuse is None}


@needs_linux
@needs_x86_64
@needs("gcc")
@each_page([page for page in all_pages() if languages(page)])
def test_the_blocks_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.setenv("SAPHIR_CACHE_DIR", str(tmp_path))
    if "python" in languages(page):  # What it starts or imports must not stay in this process.
        command = [sys.executable, "-m", "tools.manual", page]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
    else:
        assert main([str(page)]) == 0


@each_page(all_pages())
def test_links_lead_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_a_list_of_contents_names_each_page():
    lists = [ROOT / "README.md", ROOT / "docs/README.md", ROOT / "docs/tour/README.md"]
    named = {(page.parent / link).resolve() for page in lists for link in links(page)}
    assert [page for page in all_pages()[1:] if page.resolve() not in named] == []


@needs_linux
def test_faults_are_found_and_stale_output_is_refreshed(tmp_path):
    page = tmp_path / "page.md"
    stale = "```console\n$ echo new\nold\n```\n\n```sh\necho one; echo two\n```\n\n```\n1\n```\n"
    failing = "\n```sh\nfalse\n```\n\n    indented\n\n<!-- not run: why -->\n```sh\nfalse\n```\n"
    page.write_text(stale + failing)
    assert [fault.block.line for fault in run_page(page)] == [1, 10, 14, 18]
    assert main([str(page), "--update"]) == 1
    fresh = stale.replace("old", "new").replace("\n1\n", "\none\ntwo\n")
    assert page.read_text() == fresh + failing
