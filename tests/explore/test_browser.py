"""The page in headless Chromium. `visit` fails on any console message or network request."""

import os
import re

from playwright.sync_api import expect

import saphir
from tests.explore.support import explore, line_of
from tests.helpers import needs_linux

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>&lt${x}$data"
ELEMENTS = "[document.querySelectorAll('img, iframe, a').length, document.scripts.length]"


def pick(page, name):
    (number,) = page.select_option("#function", label=name)
    page.wait_for_selector(f'body[data-function="{number}"]')
    page.locator("#function").blur()


def lit(page, pane):
    return [text.strip() for text in page.locator(f"{pane} .row.lit .text").all_text_contents()]


def step(page):
    return page.locator("#step b").text_content()


def test_pick_a_function_and_step_through_its_passes(visit, sample):
    page = visit(sample)
    assert "loop vectorized with 8 lanes" in page.locator(".remark.optimized").first.inner_text()
    assert "-fassociative-math" in page.locator(".remark.missed").first.inner_text()
    pick(page, "share")
    assert "@share" in page.locator("#ir .row").first.text_content()

    unfolded = page.locator("#pass-list > .pass .name").all_text_contents()
    assert "vectorize" not in unfolded and "sccp" not in unfolded
    assert "sccp" in page.locator(".fold .pass .name").all_text_contents()
    page.locator(".pass").first.click()
    seen = [step(page)]
    while page.locator("#next").is_enabled():
        page.keyboard.press("ArrowRight")
        seen.append(step(page))
    assert seen == unfolded and (seen[0], seen[-1]) == ("input", "emit")

    page.locator(".remark", has_text="inlined blend").click()
    expect(page.locator("#step b")).to_have_text("inline")
    assert "call @blend" in "".join(page.locator("#ir .row.removed").all_text_contents())
    assert "fmul" in "".join(page.locator("#ir .row.added").all_text_contents())
    page.keyboard.press("d")
    assert page.locator("#ir .row.removed, #ir .row.added").count() == 0


def test_a_value_a_line_or_a_block_lights_up_in_all_three_panes(visit, sample):
    page = visit(sample)
    pick(page, "across")
    page.locator("#ir .row", has_text="fmul").locator("[data-name]").first.click()
    assert lit(page, "#source") == ["return x * next(a);"]
    assert [text.split()[2] for text in lit(page, "#ir")] == ["fmul"]
    assert [text.split()[0] for text in lit(page, "#assembly")] == ["vmulsd"]
    assert "return" in page.locator("#ir .row.half-lit").text_content()

    page.keyboard.press("ArrowUp")
    assert lit(page, "#assembly") == ["call next@PLT"]
    page.keyboard.press("Escape")
    assert page.locator(".row.lit").count() == 0

    page.locator("#source .row", has_text="*out = x / parts").click()  # It is in another function.
    expect(page.locator("#ir .row").first).to_contain_text("@share")
    assert "sdiv" in "".join(lit(page, "#ir")) and "idivl" in "".join(lit(page, "#assembly"))

    page.locator("#ir .row.label").nth(1).click()
    assert lit(page, "#source") == ["if (out) {"]
    assert lit(page, "#ir")[0] == "b0:" and "test" in "".join(lit(page, "#assembly"))


def test_a_vector_value_lights_its_own_instruction_from_an_earlier_pass(visit, sample):
    page = visit(sample)
    page.locator("#pass-list > .pass", has_text="vectorize").click()
    page.fill("#search", "fmul f32x8")
    page.keyboard.press("Enter")
    assert lit(page, "#source") == ["return a + t * (b - a);"]
    (instruction,) = lit(page, "#assembly")
    assert instruction.startswith("vmulps") and "%ymm" in instruction


def test_the_graph_the_analyses_search_and_themes(visit, sample):
    page = visit(sample)
    pick(page, "columns")
    page.locator(".pass", has_text="build-ssa").first.click()
    page.keyboard.press("g")
    assert page.locator(".node.head").count() == page.locator(".edge.back").count() == 2
    page.locator(".node.head").last.click()
    assert "heads a loop, at depth 2. Dominators: b0" in page.locator("#caption").text_content()
    assert page.locator(".node.head.dominator").count() == 1
    page.click("#tree")
    assert page.locator(".edge").count() == page.locator(".node").count() - 1

    page.keyboard.press("a")
    for topic, text in [
        ("φ placement", "column %"),
        ("GVN-PRE", "= ptradd("),
        ("Recurrences", "{0, +, 1}"),
        ("Dependences", "(0, 1)"),
        ("Registers", " of 15"),
        ("GPU addresses", "--emit=ptx"),
    ]:
        page.locator("#topics button", has_text=topic).click()
        assert text in page.locator("#tables").text_content()

    page.keyboard.press("/")
    page.keyboard.type("fail();")
    page.keyboard.press("Enter")
    expect(page.locator("#source .row.lit .gutter")).to_have_text(str(line_of("fail();")))

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.keyboard.press("t")
    assert page.evaluate(background) == light


def test_on_a_phone_each_view_fills_the_width(visit, sample):
    page = visit(sample, width=375)
    for view in ("passes", "source", "ir", "assembly", "graph", "findings"):
        page.click(f'#views [data-view="{view}"]')
        assert page.locator("section:visible").get_attribute("id") == view
        assert page.locator("section:visible").bounding_box()["width"] == 375
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_source_without_functions_says_so(visit, tmp_path):
    (tmp_path / "empty.c").write_text("int x;")
    page = visit(explore(tmp_path / "empty.c", tmp_path), ready="text=defines no function")
    assert page.locator("main").is_hidden()


def stays_text(page, html):
    """Go through every view, and return all that was shown."""
    shown = page.title()
    page.keyboard.press("r")
    for key in "gac":
        page.keyboard.press(key)
        shown += page.locator("body").inner_text()
    page.fill("#search", "<")
    shown += page.locator("#matches").text_content()
    assert page.evaluate(ELEMENTS) == [0, html.count("<script")]
    assert "onerror" not in html
    return shown


@needs_linux
def test_markup_and_odd_characters_in_c_stay_text(visit, tmp_path):
    folder = tmp_path / "<" / "script>"
    folder.mkdir(parents=True)
    (folder / "<i>&.h").write_text("static int héllo(int x) { return x * x; }\n")
    source = folder / os.fsdecode(b"<img src=x onerror=alert(1)>\"'\n\xff.c")
    text = f"""#include "<i>&.h"
        int puts(const char *);
        int $f(int x) {{ /* {MARKUP} \u202e \u2028 \x1b \udcff */
            return puts("{MARKUP} 😀") + héllo(x);
        }}
        #line 7 "{MARKUP}"
        int g(int x) {{ return x + 1; }}
    """
    source.write_bytes(text.encode(errors="surrogateescape"))
    html = explore(source, tmp_path, "-w")
    page = visit(html)
    assert page.locator("#title").text_content() == "<img src=x onerror=alert(1)>\"'\\u000a\\xff.c"
    shown = stays_text(page, html)
    assert f"/* {MARKUP} \\u202e \\u2028 \\u001b \\xff */" in shown
    assert f'puts("{MARKUP} 😀")' in shown
    assert "inlined héllo into $f" in shown
    paths = page.locator("#file option").evaluate_all("all => all.map((option) => option.title)")
    assert {str(folder / "<i>&.h"), MARKUP} <= set(paths)


def test_markup_in_the_names_of_ir_and_python_stays_text(visit):
    ir = f'sir 1\nfunc @"{MARKUP}"(i32 %x) -> i32 {{\n  return %x\n}}\n'
    html = saphir.compile_ir(ir).explore().html
    page = visit(html)
    assert page.locator("#function option").all_text_contents() == [MARKUP]
    assert f'func @"{MARKUP}"(' in stays_text(page, html)

    function = eval(compile("lambda x: x + 1", MARKUP, "eval"))
    function.__name__ = function.__qualname__ = MARKUP
    exploration = saphir.jit(function).explore(1)
    assert MARKUP in stays_text(visit(exploration.html), exploration.html)
    assert re.findall("<(\\w+)", exploration._repr_html_()) == ["div", "iframe"]
