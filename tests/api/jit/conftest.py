import pytest


@pytest.fixture
def translations(monkeypatch):
    """A list with a request for each time that the compiler has run."""
    from saphir.api.jit import build

    requests, real = [], build.build
    monkeypatch.setattr(build, "build", lambda request: requests.append(request) or real(request))
    return requests


@pytest.fixture(params=["python", "stub"])
def call(request, monkeypatch):
    """Makes a call by one of the two ways, and checks that it went that way."""
    from saphir.api.jit import dispatcher

    has_stubs = request.param == "stub"
    monkeypatch.setattr(dispatcher, "_QUICK_SECONDS", float("inf") if has_stubs else 0)
    monkeypatch.setattr(dispatcher, "_QUICK_CALLS", 1)
    slow_calls, real = [], dispatcher.Dispatcher._prepare
    monkeypatch.setattr(
        dispatcher.Dispatcher, "_prepare", lambda *args: slow_calls.append(1) or real(*args)
    )

    def call(function, /, *args, **named):
        """With stubs the function runs twice, so it must not mind."""
        if has_stubs:
            try:
                function(*args, **named)
            except Exception:  # The next call raises it again.
                pass
        slow_calls.clear()
        try:
            return function(*args, **named)
        finally:
            assert len(slow_calls) == (not has_stubs)

    return call
