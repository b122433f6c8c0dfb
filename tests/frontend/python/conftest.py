from tests.api.conftest import environment  # noqa: F401
