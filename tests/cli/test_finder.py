"""The commands' finder must pick the file that Python's own would, or else stand aside."""

import pkgutil
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder

import pytest

import saphir
from saphir.cli.finder import SourceFinder


def facts(spec):
    return spec.origin, spec.cached, spec.parent, spec.submodule_search_locations, spec.loader


def test_it_agrees_with_python_on_every_module():
    finder, found = SourceFinder(), 0
    work = [("saphir", saphir.__path__)]
    for package, path in work:
        for module in pkgutil.iter_modules(path, f"{package}."):
            ours = finder.find_spec(module.name, path)
            theirs = PathFinder.find_spec(module.name, path)
            if ours is not None:
                assert facts(ours) == facts(theirs)
                found += 1
            if module.ispkg:
                work.append((module.name, list(theirs.submodule_search_locations)))
    assert found > 100


@pytest.mark.parametrize(
    "files",
    [
        [],
        ["part.pyc"],
        ["part.py", "part" + EXTENSION_SUFFIXES[0]],
        ["part.py", "part/__init__.py"],
        ["part/__init__.py", "part/__init__" + EXTENSION_SUFFIXES[0]],
        ["part/other.py"],
        ["part"],
    ],
    ids=" ".join,
)
def test_it_leaves_doubtful_cases_to_python(files, tmp_path):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert SourceFinder().find_spec("saphir.part", [str(tmp_path)]) is None


def test_it_leaves_archives_and_other_packages_to_python(tmp_path):
    (tmp_path / "part.py").touch()
    assert SourceFinder().find_spec("saphir.part", [str(tmp_path)]) is not None
    assert SourceFinder().find_spec("saphire.part", [str(tmp_path)]) is None
    assert SourceFinder().find_spec("saphir.part", [str(tmp_path / "all.zip/saphir")]) is None
