import signal


def pytest_configure():
    # A shell's background job ignores SIGINT, and the tests of Ctrl-C would then wait for ever.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
