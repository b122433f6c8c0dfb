import base64
import gzip
import json
import re

from saphir.cli.main import main
from tests.helpers import ROOT

SAMPLE = ROOT / "tests/explore/sample.c"
AVX2 = ("--target=x86_64-linux-gnu", "-march=x86-64-v3")


def explore(source, folder, *flags):
    """Return the page's text."""
    output = folder / "page.html"
    assert main(["explore", str(source), *flags, "-o", str(output)]) == 0
    return output.read_text("utf-8")


def line_of(text):
    lines = SAMPLE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


class Data:
    """What a page holds, as its script unpacks it."""

    def __init__(self, html):
        packs = re.findall(r'<script type="text/plain" id="(.+?)">(.*?)</script>', html)
        parts = {id: json.loads(gzip.decompress(base64.b64decode(text))) for id, text in packs}
        self.index = parts["index"]
        names = [summary["name"] for summary in self.index["functions"]]
        self.functions = {name: parts[f"function-{n}"] for n, name in enumerate(names)}

    def table(self, function, topic):
        """Return the rows of the last table on a topic, without their places."""
        tables = [rows for kind, _, rows in self.functions[function]["tables"] if kind == topic]
        return [row[1:] for row in tables[-1]]

    def remarks(self):
        """Return the messages by line."""
        found = {}
        for _, _, message, place, *_ in self.index["remarks"]:
            found.setdefault(int(place.partition(":")[2] or 0), []).append(message)
        return {line: "\n".join(messages) for line, messages in found.items()}
