"""Runs a function compiled and in CPython, and compares what can be observed."""

import copy
import warnings

import numpy as np

import saphir


def outcome(function, args):
    args = tuple(_fresh(arg) for arg in args)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        try:
            return function(*args), None, args
        except saphir.CompileError:
            raise
        except Exception as error:
            return None, error, args


def _fresh(arg):
    """Copy an argument, and keep an array's strides."""
    if not isinstance(arg, np.ndarray) or not isinstance(arg.base, np.ndarray) or not arg.size:
        return (
            arg if isinstance(arg, np.ndarray) and not arg.flags.writeable else copy.deepcopy(arg)
        )
    memory = bytearray(arg.base.tobytes("A"))
    offset = arg.ctypes.data - arg.base.ctypes.data
    view = np.ndarray(arg.shape, arg.dtype, memory, offset, arg.strides)
    view.flags.writeable = arg.flags.writeable
    return view


def assert_same(got, wanted, rtol=0.0):
    assert type(got) is type(wanted), f"{got!r} is not of the type of {wanted!r}"
    if isinstance(wanted, tuple | list):
        assert len(got) == len(wanted), f"{got!r} != {wanted!r}"
        for own, other in zip(got, wanted, strict=True):
            assert_same(own, other, rtol)
    elif isinstance(wanted, dict):
        assert_same(list(got.items()), list(wanted.items()), rtol)
    elif isinstance(wanted, np.random.Generator):
        np.testing.assert_equal(got.bit_generator.state, wanted.bit_generator.state)
    elif isinstance(wanted, np.ndarray | np.generic | float | complex):
        got, wanted = np.asarray(got), np.asarray(wanted)
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        if rtol and wanted.dtype.kind in "fc":
            np.testing.assert_allclose(got, wanted, rtol=rtol)
        else:
            np.testing.assert_array_equal(got, wanted)
        if wanted.dtype.kind == "f" and not rtol:
            assert (np.signbit(got) == np.signbit(wanted))[wanted == 0].all(), f"{got} != {wanted}"
    else:
        assert got == wanted


def check(function, *cases, rtol=0.0, **options):
    """Each case is a tuple of arguments. Results, exceptions and changed arguments must agree."""
    compiled = saphir.jit(function, cache=False, **options)
    for args in cases:
        wanted, wanted_error, wanted_args = outcome(function, args)
        got, error, got_args = outcome(compiled, args)
        if isinstance(error, OverflowError) and type(wanted) is int and wanted.bit_length() > 63:
            continue
        assert type(error) is type(wanted_error), f"{args}: {error!r}, not {wanted_error!r}"
        assert_same(got, wanted, rtol)
        assert_same(got_args, wanted_args, rtol)
    return compiled


def agrees(*cases, **options):
    """Turn a function into a test of itself."""

    def make(function):
        def test():
            check(function, *cases, **options)

        return test

    return make
