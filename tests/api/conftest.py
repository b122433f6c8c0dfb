import pytest

from tests.helpers import RUNS_CODE


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Turn the compiler's checks on, and keep out of the user's cache."""
    if not RUNS_CODE:
        pytest.skip("the host cannot run our code")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAPHIR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SAPHIR_VERIFY", "1")
        patch.delenv("SAPHIR_CACHE_MB", raising=False)
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """The folder of a cache that this test has to itself. It does not exist yet."""
    monkeypatch.setenv("SAPHIR_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def builds(monkeypatch):
    """A list with a recipe for each time that the compiler has run."""
    from saphir.api import build

    recipes, real = [], build.build
    monkeypatch.setattr(build, "build", lambda *args: recipes.append(args[0]) or real(*args))
    return recipes
