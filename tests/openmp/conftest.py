import os

import pytest

from tests.helpers import IS_X86_64


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Compile the run time once, outside the user's cache, and leave its settings at rest."""
    if not IS_X86_64:
        pytest.skip("the host cannot run x86-64 code")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAPHIR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SAPHIR_VERIFY", "1")
        for name in list(os.environ):
            if name.startswith("OMP_"):
                patch.delenv(name)
        yield
