import pytest

from saphir.driver.limits import compiling

pytest.importorskip("z3")


@pytest.fixture(autouse=True)
def deep_recursion():
    with compiling:
        yield
