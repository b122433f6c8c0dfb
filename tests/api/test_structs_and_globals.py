import ctypes

import cffi
import numpy as np
import pytest

import saphir
from tests.helpers import CHAR_IS_SIGNED

CHAR = "i1" if CHAR_IS_SIGNED else "u1"

SOURCE = """
typedef struct { char tag; double x; int n[2]; } item;
struct pair { float a; double b; };
struct node {
    struct node *next; char name[6]; struct pair at; union { int i; float f; }; int bit: 1;
};
struct __attribute__((packed)) tight { char c; int i; };

double total(const item *items, int n) {
    double sum = 0;
    while (n--) sum += items[n].x * items[n].n[1];
    return sum;
}
struct pair swap(struct pair p) { return (struct pair){p.b, p.a}; }
item bump(item i, int by) { i.n[1] += by; return i; }
int unpack(struct tight t) { return t.c + t.i; }

int counter = 3;
const double ratio = 0.5;
double table[2][3] = {{1, 2, 3}, {4, 5, 6}};
const short primes[] = {2, 3, 5};
struct node root = {&root, "root", {1, 2}, {7}};
const double *source;
int next(void) { return ++counter; }
double peek(void) { return table[1][2] + root.at.b + (source ? *source : 0); }
struct node *top(void) { return &root; }
int number(const struct node *node) { return node->i; }
"""


@pytest.fixture
def lib():
    return saphir.compile_c(SOURCE)


def test_structures_are_structured_types(lib):
    assert lib.dtype("item") == np.dtype([("tag", CHAR), ("x", "f8"), ("n", "i4", 2)], align=True)
    assert lib.dtype("struct tight") == np.dtype([("c", CHAR), ("i", "i4")])
    node = lib.dtype("struct node")
    assert (node.names, node.itemsize) == (("next", "name", "at", "i", "f"), 40)
    with pytest.raises(KeyError, match="struct pair"):
        lib.dtype("pair")


def test_arrays_of_structures(lib):
    class Item(ctypes.Structure):
        _fields_ = (("tag", ctypes.c_char), ("x", ctypes.c_double), ("n", ctypes.c_int * 2))

    ffi = cffi.FFI()
    ffi.cdef("typedef struct { char tag; double x; int n[2]; } item;")
    items = np.array([(0, 1.5, (0, 2)), (0, 2.0, (0, 3))], lib.dtype("item"))
    theirs = (Item * 2).from_buffer(items), ffi.from_buffer("item[]", items)
    for value in (items, items, memoryview(items), *theirs):
        assert lib.total(value, 2) == 9
    packed = np.dtype([("tag", CHAR), ("x", "f8"), ("n", "i4", 2)])
    renamed = np.dtype([("tag", CHAR), ("y", "f8"), ("n", "i4", 2)], align=True)
    retyped = np.dtype([("tag", CHAR), ("x", "i8"), ("n", "i4", 2)], align=True)
    for dtype in (packed, renamed, retyped, "f8"):
        with pytest.raises(TypeError, match=r"needs items of {tag: char at 0, x: float64 at 8"):
            lib.total(np.zeros(2, dtype), 2)


def test_structures_by_value(lib):
    swapped = lib.swap((1, 2))
    assert (swapped["a"], swapped["b"]) == (2, 1)
    assert lib.swap(swapped).item() == (1, 2)
    assert lib.swap({"b": 4}).item() == (4, 0)
    assert list(lib.bump((b"x", 1.5, [1, 2]), 5)["n"]) == [1, 7]
    assert lib.unpack((1, 1000)) == 1001
    pair = lib.swap.ctypes.restype(1, 2)
    assert lib.swap.ctypes(pair).a == lib.swap(pair)["a"] == 2
    for call, error, message in [
        (lambda: lib.swap(None), TypeError, "needs a tuple, or a record"),
        (lambda: lib.swap(None, None), TypeError, "takes 1 argument"),
        (lambda: lib.swap((1,)), ValueError, "needs 2 items, got 1"),
        (lambda: lib.swap({"c": 1}), ValueError, "got 'c'"),
        (lambda: lib.swap(np.zeros(2)), TypeError, "got ndarray of float64"),
        (lambda: lib.swap(np.zeros(2, swapped.dtype)), ValueError, "needs 16 bytes, got 32"),
        (lambda: lib.unpack((300, 0)), OverflowError, "item c, needs an integer from (-128|0) "),
        (lambda: lib.unpack.ctypes, TypeError, "cannot pass 'struct tight' by value"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_a_pointer_to_a_structure_comes_back(lib):
    node = lib.top()
    assert (node[0].name, node[0].at.b, node[0].i, lib.number(node)) == (b"root", 2, 7, 7)
    with pytest.raises(TypeError, match="needs items of"):
        lib.total(node, 0)


def test_scalar_globals(lib):
    assert (lib.counter, lib.next(), lib.counter, lib.ratio) == (3, 4, 4, 0.5)
    lib.counter = 10
    with pytest.raises(OverflowError, match="the variable 'counter'"):
        lib.counter = 2**31
    assert lib.next() == 11
    assert saphir.compile_c(SOURCE).counter == 3
    for name, message in [("ratio", "const"), ("next", "a function"), ("countre", "defines no")]:
        with pytest.raises(AttributeError, match=message):
            setattr(lib, name, 1)


def test_aggregate_globals_are_views(lib):
    assert lib.table.tolist() == [[1, 2, 3], [4, 5, 6]] and lib.root["name"] == b"root"
    lib.table[1, 2] = 100
    lib.root["at"]["b"] = 20
    lib.source = np.array([3.0])
    np.zeros(1)  # It would take the other's memory, had the library not kept that.
    assert lib.peek() == 123 and lib.source[0] == 3
    lib.table = np.zeros((2, 3))
    with pytest.raises(TypeError):
        lib.table = [[1, 1, 1], [1, 1, "1"]]
    assert not lib.table.any()
    with pytest.raises(ValueError, match="read-only"):
        lib.primes[0] = 1
