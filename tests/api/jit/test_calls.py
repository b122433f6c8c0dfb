"""What crosses between Python and compiled code, by both ways of calling."""

import gc
import random
import sys
import traceback
import weakref
from collections import namedtuple

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

from saphir import jit
from saphir.frontend.python.typeof import type_of
from saphir.runtime.jit.kernel import Host, Kernel
from saphir.runtime.jit.overlap import is_disjoint

Pair = namedtuple("Pair", "first second")


def test_values_keep_their_types(call):
    integers = [t(np.iinfo(t).max) for t in (np.uint8, np.uint16, np.uint32, np.uint64)]
    integers += [t(np.iinfo(t).min) for t in (np.int8, np.int16, np.int32, np.int64)]
    floats = [np.float32(0.1), np.float64(-0.0), np.complex64(1 - 2j), np.complex128(3 + 4j)]
    plain = [True, False, np.True_, -(2**63), 2**63 - 1, 0.1, 1j, None, "text", Pair(1, (2.0, ()))]
    for values in map(tuple, (integers, floats, plain)):
        assert repr(call(jit(lambda x: x), values)) == repr(values)


def test_a_result_of_either_type(call):
    f = jit(lambda n: (None if n == 0 else (n, 1.5) if n == 1 else 2.5, n))
    assert [call(f, n) for n in range(3)] == [(None, 0), ((1, 1.5), 1), (2.5, 2)]


def test_each_type_gets_its_own_code():
    f, a = jit(lambda a: a[1, 0]), np.arange(12).reshape(3, 4)
    arrays = [a, a.T, a[::-1, ::2], a.astype("i4"), a.astype("f8"), np.broadcast_to(a, (3, 4))]
    for array in [*arrays, a.astype(np.longlong), np.ones((2, 2, 1))[..., 0]] * 4:
        assert repr(f(array)) == repr(array[1, 0])
    with pytest.raises(TypeError, match="argument 'a': the dtype '>i8'"):
        f(a.astype(">i8"))


def test_refused_arguments():
    f = jit(lambda x: x)
    assert [f(1), f(2), f(3)] == [1, 2, 3]
    for number in (2**63, -(2**63) - 1, (2**64,)):
        with pytest.raises(OverflowError):
            f(number)
    with pytest.raises(TypeError, match="'MaskedArray' is a subclass"):
        f(np.ma.array([1.0]))
    with pytest.raises(TypeError, match="argument 'x': an object of type 'object'"):
        f(object())


def test_an_argument_comes_back_itself_and_a_view_keeps_it(call):
    a = np.arange(6.0)
    count = sys.getrefcount(a)
    same, view = call(jit(lambda a: (a, a[::-2])), a)
    assert same is a and view.base is a and view.tolist() == [5, 3, 1]
    del same, view
    assert sys.getrefcount(a) == count
    a.flags.writeable = False
    assert not call(jit(lambda a: a[1:]), a).flags.writeable


def test_new_arrays_outlive_their_call_and_their_function(call):
    def make(n):
        a = np.zeros(4)
        a[1] += n
        return a, a, a[1:]

    f = jit(make)
    results = [call(f, n) for n in range(5)]
    del f
    gc.collect()
    assert [view.tolist() for _, _, view in results] == [[n, 0, 0] for n in range(5)]
    a, again, view = results[0]
    assert type(a) is np.ndarray and a.flags.c_contiguous and a.flags.writeable
    assert np.shares_memory(a, again) and np.shares_memory(a, view)


def shift(target, source):
    for i in range(len(target)):
        target[i] = source[i] + 1


def test_overlapping_arguments_mean_what_they_do_in_python():
    f = jit(shift)
    views = [
        lambda a: (a[:40], a[40:80]),
        lambda a: (a[1:41], a[:40]),
        lambda a: (a[39:79], a[:40]),
        lambda a: (a[40:0:-1], a[:40]),
        lambda a: (as_strided(a, (40,), (0,)), a[:40]),
    ]
    for view in views * 4:
        ours, theirs = np.arange(80.0), np.arange(80.0)
        f(*view(ours))
        shift(*view(theirs))
        assert ours.tolist() == theirs.tolist()


def test_both_ways_agree_on_overlap(call, monkeypatch):
    def touch(a, b):
        a[0, 0] = b[0, 0]
        raise ValueError

    monkeypatch.setattr(Kernel, "error", lambda kernel, state: ValueError(kernel))
    f, rng, memory = jit(touch), random.Random(1), np.zeros(400, np.uint8)
    seen = set()
    for _ in range(150):
        a, b = [
            as_strided(
                memory[rng.randrange(150, 250) :],
                (rng.randint(2, 4), rng.randint(2, 4)),
                (rng.choice([-9, -4, 0, 5, 12]), rng.choice([-3, 0, 2, 4])),
            )
            for _ in range(2)
        ]
        disjoint = is_disjoint([type_of(a), type_of(b)], [a, b], {0})
        seen.add(disjoint)
        if disjoint:
            offsets = {i * a.strides[0] + j * a.strides[1] for i, j in np.ndindex(a.shape)}
            assert not np.shares_memory(a, b) and len(offsets) == a.size
        with pytest.raises(ValueError) as caught:
            call(f, a, b)
        assert caught.value.args[0] is f._prepare((a, b), {})[1].kernel
    assert seen == {True, False}


def inner(a, n):
    return a[n]


def outer(a, n):
    scratch = np.zeros(9)
    return inner(a, n) + scratch[n]


def test_a_traceback_has_the_users_lines(call):
    with pytest.raises(IndexError, match="index 7 is out of bounds") as caught:
        call(jit(outer), np.ones(3), 7)
    frames = traceback.extract_tb(caught.value.__traceback__)[-2:]
    assert [(frame.name, frame.line) for frame in frames] == [
        ("outer", "return inner(a, n) + scratch[n]"),
        ("inner", "return a[n]"),
    ]


def test_host_calls(capsys):
    def show(n):
        for i in range(n):
            a = np.zeros(2)
            a[0] = i
            print(i, a, (0.5, None), sep=";")

    jit(show, nogil=True)(600)  # Enough for the boxing to move into machine code.
    ours = capsys.readouterr().out
    show(600)
    assert ours == capsys.readouterr().out


def test_a_host_may_keep_its_arguments_and_raise(call, monkeypatch):
    def show(n):
        a = np.zeros(3)
        a[0] = n
        print(a)

    def refuse(array):
        kept.append(array)
        raise OSError("full")

    f, kept = jit(show), []
    monkeypatch.setattr(Host, "_function", lambda self: refuse)
    for n in range(3):
        with pytest.raises(OSError, match="full") as caught:
            call(f, n)
    assert [frame.name for frame in traceback.extract_tb(caught.tb)][-2:] == ["show", "refuse"]
    assert sorted({array[0] for array in kept}) == [0, 1, 2]


def test_a_dropped_function_is_freed(call):
    f = jit(lambda x: x + 1)
    assert call(f, 1) == 2
    reference = weakref.ref(f)
    del f
    gc.collect()
    assert reference() is None
