"""NumPy's functions against NumPy. Each row is an expression, or statements and then one.

`make test` takes one set of arguments in turn from each table. With SAPHIR_ALL_CASES=1, each row
gets them all.
"""

import os

import numpy as np
import pytest

import saphir
from tests.frontend.python.oracle import assert_same, check, outcome
from tests.helpers import IS_WINDOWS

EVERYTHING = bool(os.environ.get("SAPHIR_ALL_CASES"))

_EDGES = np.array([0.0, -0.0, 0.5, 1, -1, 2, -2.5, 3, 7.25, 1e30, -1e-30, np.inf, -np.inf, np.nan])
_WHOLE = np.array([0, 1, -1, 2, 3, -7, 12, 64, 127, -128])
_WAVES = np.array([0, 1, -1j, 2, 3, -2, 0.5 + 2j, -3 - 0.25j, 1e-3 + 4j])


def _pairs(values, first, second=None):
    """Each value meets each other one."""
    with np.errstate(all="ignore"):
        a, b = values.astype(first), values.astype(second or first)
    return [(np.repeat(a, len(b)), np.tile(b, len(a)))]


FLOATS = [_pairs(_EDGES, "f8"), _pairs(_EDGES, "f4"), _pairs(_EDGES, "f4", "f8")]
INTEGERS = [_pairs(_WHOLE, "i8"), _pairs(_WHOLE, "u4"), _pairs(_WHOLE, "i2", "u1")]
BOOLS = [_pairs(_WHOLE[:2], "?")]
COMPLEXES = [_pairs(_WAVES, "c16"), _pairs(_WAVES, "c8")]

_GRID = np.random.default_rng(1).permutation(60).reshape(6, 10) - 20.0
_HOLED = np.where(_GRID % 7 == 0, np.nan, _GRID)


def _grids(base, cut):
    """Arguments of one type, which share a compilation."""
    return [(own, k) for own in cut(base) for k in (0, 1, -1, 2)]


def _dense(a):
    return a[:4, :5].copy(), a[:1, :3].copy(), a[:0].copy(), a[:3, :3].copy()


def _strided(a):
    return a[::-2, 1::2], a[:4, :6], a[::2, :1]


GRIDS = [
    _grids(_GRID, _dense) + _grids(_HOLED, _dense)[:3],
    _grids(_GRID.astype("i4"), _strided),
    _grids(_GRID.astype("f4"), lambda a: [np.asfortranarray(a[:4, :5])]),
    _grids(_GRID.astype("u1"), _dense),
]
ANY_GRIDS = [*GRIDS, _grids(_GRID + 1j * _GRID[::-1], _dense), _grids(_GRID > 0, _strided)]
CUBES = [[(_GRID[:, :4].reshape(2, 3, 4), 0)], [(_GRID.reshape(2, 3, 10)[:, ::-1, 2::2], 1)]]

_LONG = np.random.default_rng(2).normal(size=700) * 9
ROWS = [
    [(a, k) for a in (_LONG, _LONG[:9], _HOLED[0], _LONG[:1], _LONG[:0]) for k in (0, 3, -2)],
    [(a, k) for a in (_LONG.astype("i2")[::2], _LONG.astype("i2")[30::-2]) for k in (0, 3, -2)],
]


def _products(dtype, flip=lambda a: a):
    values = np.random.default_rng(3).integers(-4, 5, (2, 600, 600)).astype(dtype)
    shapes = [
        (3, 4, 4, 2),
        (50, 60, 60, 70),
        (2, 0, 0, 3),
        (3, 5, 5, 1),
        (2, 3, 1, 3),
        (600, 500, 500, 2),
    ]
    return [(flip(values[0, :m, :k].copy()), values[1, :j, :n].copy()) for m, k, j, n in shapes]


PRODUCTS = [_products("f8"), _products("c8", np.asfortranarray), _products("i4", np.flipud)]
MATRICES = [[(np.array([[4.0, 1, 0], [1, 3, 1], [0, 1, 5]]), 2), (np.zeros((2, 2)), 1)]]
SCALARS = [[(7, 2), (0, 1), (-3, -1), (4, 0)], [(2.5, 0.3), (1.0, -0.25), (-1.0, 2.0)]]
SIZES = [[(3, 1), (4, -2), (0, 0), (-1, 5), (1, 0)]]
GENERATORS = [
    [(np.random.default_rng(4), k) for k in (5, 1, 0, -1)],
    [(np.random.Generator(np.random.MT19937(5)), 3)],
]


def _function(row):
    *statements, result = row.split("; ")
    body = "".join(f"    {line}\n" for line in [*statements, f"return {result}"])
    names = {"np": np}
    exec(f"def f(a, b):\n{body}", names)
    return names["f"]


def _shared(result, array):
    """Say which of the results are views of the argument, and which can be written."""
    if isinstance(result, tuple):
        return [_shared(item, array) for item in result]
    if not isinstance(result, np.ndarray) or not isinstance(array, np.ndarray):
        return None
    return np.shares_memory(result, array), result.flags.writeable


def table(groups, text, rtol=0.0):
    rows = [line.strip() for line in text.strip().splitlines()]
    cases = [
        pytest.param(row, group, id=f"{row}-{k}")
        for n, row in enumerate(rows)
        for k, group in enumerate(groups)
        if EVERYTHING or k == n % len(groups)
    ]

    @pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
    @pytest.mark.parametrize(("row", "group"), cases)
    def test(row, group):
        if IS_WINDOWS and "np.exp(z)" in row:
            pytest.skip("on Windows, NumPy makes a NaN of a zero part if the other overflows")
        function = _function(row)
        is_single = getattr(group[0][0], "dtype", None) in (np.float32, np.complex64)
        compiled = check(function, *group, rtol=rtol and (3e-6 if is_single else rtol))
        for args in group:
            (got, _, own), (wanted, _, other) = outcome(compiled, args), outcome(function, args)
            assert _shared(got, own[0]) == _shared(wanted, other[0])

    return test


test_float_ufuncs = table(
    FLOATS,
    """
    a // b, a % b, np.fmod(a, b), np.copysign(a, b), np.nextafter(a, b), np.heaviside(a, b)
    np.maximum(a, b) + 0, np.minimum(a, b) + 0, np.fmax(a, b) + 0, np.fmin(a, b) + 0, np.sign(a)
    a**2, a**0.5, a**-1, a**1, a**0, np.power(a, 0.5), a ** b[2], a[11] ** 0.5, a[-15] ** 0.5
    np.isnan(a), np.isinf(a), np.isfinite(a), np.signbit(a), np.logical_xor(a, b), np.rint(a)
    np.round(a, 1), a.round(), np.round(a, -1), np.clip(a, -1, b) + 0, a.clip(max=2), np.ldexp(a, 3)
    np.isclose(a, b), np.allclose(a, a), np.array_equal(a, a, True), np.nan_to_num(a)
    np.where(a < b, a, 0), np.where(b, 1, 2.5), np.where(True, 1, a[0]), np.radians(a)
    np.add(a, b, out=a); np.multiply(a[1:], 2, a[:-1]); np.less(a, b, b); a, b
    """,
)
test_elementary_functions = table(
    FLOATS,
    """
    np.exp(a), np.log(a), np.sin(a), np.cos(a), np.tanh(a), a**b, np.exp(a[30]), a**3, a**4
    z = np.empty(len(a), (a * 1j).dtype); z.real[:] = a; z.imag[:] = b; np.exp(z).view(a.dtype)
    np.tan(a), np.arcsin(a), np.arctan2(a, b), np.hypot(a, b), np.cbrt(a), np.arccosh(a)
    np.expm1(a), np.log1p(a), np.log2(a), np.log10(a), np.exp2(a), np.logaddexp(a, b), np.angle(a)
    """,
    1e-14,
)
test_integer_ufuncs = table(
    INTEGERS,
    """
    a // b, a % b, np.fmod(a, b), np.gcd(a, b), np.lcm(a, b), np.sign(a), np.bitwise_count(a)
    a**2, a ** (b & 7), np.floor(a), np.isnan(a), np.fmax(a, b), np.logical_and(a, b), a / b
    np.clip(a, -300, 70000), np.clip(a, 2, None), np.round(a >> 1, -1), np.divmod(a, b)
    a**b, a.conj()
    """,
)
test_bool_ufuncs = table(
    BOOLS, "a + b, a * b, a**2, ~a, np.logical_not(a), a.sum(), a.max(), a @ b"
)
test_complex_ufuncs = table(
    COMPLEXES,
    """
    a * b, a / b, a**2, abs(a), abs(a[60]), a.conj(), np.sign(a), np.sqrt(a), np.angle(a)
    a == b, a < b, a >= b, np.maximum(a, b), np.isfinite(a), a.real, a.imag, np.round(a, 1)
    a**b, np.exp(a), np.log(a), np.sin(a), np.tanh(a), np.log10(a), np.expm1(a)
    a.imag[:] = b.real; a.view(a.real.dtype), np.vdot(a, b), np.linalg.norm(a)
    """,
    1e-14,
)
test_views_and_copies = table(
    ANY_GRIDS,
    """
    a.reshape(-1), a.reshape(a.shape[1], a.shape[0]), a.ravel(), a.flatten(), a.T.ravel()
    a.reshape(2, -1, b)
    a.reshape(len(a), 2, -1), np.reshape(a, (2, 2, -1)), a.reshape(-1, 2, order="F")
    a.T, a.transpose(1, 0), np.swapaxes(a, 0, b), np.moveaxis(a[None], b, -1), np.flip(a, b)
    np.expand_dims(a, b), np.flip(a), np.atleast_3d(a), a[None].squeeze(0), a.diagonal(b)
    np.squeeze(a, b)
    np.broadcast_to(a[:1], (3, 2, a.shape[1])), np.diag(a), np.diag(a[:, 0], b), np.trace(a, b)
    np.asarray(a), np.array(a), np.ascontiguousarray(a), np.asfortranarray(a), np.copy(a)
    a.astype(np.float32), a.astype(a.dtype, copy=False), a.astype(bool), a.real, a.imag, a.conj()
    np.zeros_like(a), np.ones_like(a, int), np.full_like(a, 2.5), np.empty_like(a, shape=3).shape
    a.itemsize, a.nbytes, a.flags.c_contiguous, a.flags.f_contiguous, np.ndim(a), np.size(a)
    a.flat[b] = 1; a.flat[2], a.item(b), a.item(0, 0), len(a.flat), a[0, 0].item(), bool(a[:1, :1])
    np.concatenate((a, a > 0), b), np.concatenate([a, a], None), np.append(a, 1.5)
    np.stack((a, a), b), np.hstack((a, a)), np.vstack((a, a[0])), np.column_stack((a[:, 0], a))
    np.roll(a, 7, b), np.roll(a, b), np.roll(a, (1, -1), (0, 1))
    np.repeat(a, 2, b), np.tile(a, 2), np.tile(a, (2, 1, b)), a.repeat(2)
    np.triu(a, b), np.tril(a, b), np.array([a, a]), np.array([[a[0, 0], 1], (2, b)])
    np.copyto(a[1:], a[:-1]); a[:2].tolist(), b in a, np.extract(a, a), np.isscalar(a)
    a.fill(b * b); np.fill_diagonal(a, 0); a
    """,
)
test_fancy_indexing = table(
    ANY_GRIDS,
    """
    a[a != 3], a[a[:, 0] != 0], a[:, a[0] != 0], a[[0, b]], a[:, [b, 0, -1]]
    a[[0, 0], [b, 1]], a[None, [[0], [b]], ..., [1, 2]], a[b, [0, 1]], a[[0], None, [1]]
    i = np.arange(3); a[i[:, None], i - b] + 1, a[1:, i][::-1], a.take(i), np.take(a, i, b)
    a[a != a[0, 0]] = b * b; a[[0, b]] = a[1]; a
    a[:, [1, 0]] = a[:, :2]; a[[0, 0], [1, 1]] = 0, 1; a[a == a] = a.flatten()[::-1]; a
    a[np.arange(len(a))[::-1]] = a; a[:] = a[np.arange(len(a))[::-1]]; a[a[::-1] == 0] = 1; a
    np.nonzero(a), np.where(a == a[0, 0]), np.flatnonzero(a), np.argwhere(a)
    np.take_along_axis(a, np.zeros((1, 1), int), b), a[np.zeros((0, 2), np.uint8)]
    a[np.ones(3, bool)]
    """,
)
test_three_axes_and_none = table(
    CUBES,
    """
    a.reshape(6, 4), a.reshape(2, 12), a.transpose(1, 0, 2).reshape(3, 2, 1, 2, 2)
    a[[0, 1], :, [1, 2]], a[:, [0, 1], [1, 2]], a[0, :, [1, 2]], a[:, a[0] > 3, None]
    a[a > 3] *= 2; a[0, [0, 0]] -= 1; (a + 1)[a > b], a[..., :1] * a, a.sum((0, 2))
    z = np.array(3.0); z += 1; z, z * 2, z.sum(), z.reshape(1), z.astype(int), a[np.array(b)]
    x = a[0, 0, 1]; x.sum(), (x > b).any(), x.all(), x.min(), x.mean(), x.shape, x.clip(0, 1)
    np.max(a[0, 0, 0], -b), np.size(a, b), np.repeat(a[0, 0], a[0, 0] > 0), np.sum(2.5, b)
    x = a if b else a.astype(np.float32); np.zeros(2, x.dtype), x.mean(0)
    """,
)
test_reductions = table(
    ANY_GRIDS,
    """
    a.sum(), a.sum(b), np.sum(a * a, (0, 1), keepdims=True), a[None].sum((0, -1)), a[:2, :3].prod(1)
    a.max(b), np.min(a, 1, keepdims=True), a.max(), np.min(a, initial=1)
    a.any(), a.all(b), np.count_nonzero(a), np.count_nonzero(a, 0), np.maximum.reduce(a)
    a.argmax(b), np.argmin(a), a.argmin(0, keepdims=True), np.argmax(a, keepdims=True)
    a.mean(), a.mean(b), a.var(), a.std(0, ddof=1)
    np.nansum(a, 0), np.nanmean(a), np.nanmax(a, 1), np.nanmin(a), np.nanstd(a, 1)
    a.cumsum(), np.cumsum(a, b), a[:2].cumprod(0), np.maximum.accumulate(a, 1)
    np.diff(a), np.diff(a, b, 0), np.multiply.outer(a[0], a)
    np.linalg.norm(a), np.linalg.norm(a, axis=0), np.linalg.norm(a[0], b + 1)
    """,
    1e-14,
)
test_sorting = table(
    GRIDS,
    """
    np.sort(a, b), np.sort(a, None), a.argsort(b), np.median(a), np.median(a, 0)
    a.sort(); np.unique(a), np.percentile(a, 30), np.partition(a, 1), np.ptp(a)
    """,
)
test_searching = table(
    ROWS,
    """
    np.sort(a), np.argsort(a), a.argsort(kind="stable"), np.median(a), np.argmax(abs(a - b))
    s = np.sort(a); s.searchsorted(a), np.searchsorted(s, b, "right"), np.digitize(a, [3, 0, -1.5])
    i = abs(np.nan_to_num(a)).astype(int); np.bincount(i, minlength=b), np.bincount(i, a)
    np.histogram(a, b + 2), np.histogram(a, 4, (-3, 3.0)), np.histogram(a, [0, 1, 5])
    np.interp(a, [-5, 0, 4.5], [1, 8, -2]), np.interp(b, [0, 3], (2.0, 1), left=7)
    np.add.at(a, [0, b, 0], 2); a, np.unravel_index(b, (2, 3)), np.meshgrid(a[:3], a[:2])
    """,
)
test_products = table(
    PRODUCTS,
    """
    a @ b, np.dot(a, b[:, 0]), (2 * a[0]) @ b, a[0] @ b[:, 0]
    b[:, 0].copy() @ a.T, (a + 1) @ b[:, 1], a[None] @ b, np.dot(2, b)
    np.outer(a[0], b[:2]), np.inner(a, b.T), np.cross(a[:, :3], a[0, :3])
    c = np.zeros((len(a), b.shape[1]), a.dtype); np.dot(a, b, c); np.matmul(a, b, out=c)
    """,
    1e-14,
)
test_routines_that_numpy_runs = table(
    MATRICES,
    """
    np.linalg.solve(a, a[0]), np.linalg.inv(a), np.linalg.det(a), np.linalg.cholesky(a)
    np.linalg.eigh(a), np.linalg.svd(a, compute_uv=False), np.linalg.eigvals(a - 2 * a.T[::-1])
    np.fft.fft(a, axis=0), np.fft.rfft(a[0], n=b * 4), np.cov(a), np.convolve(a[0], a[1], "same")
    np.einsum("ij,jk", a, a), np.einsum("ii->i", a), np.pad(a, b), np.linalg.norm(a, "nuc")
    """,
)
test_ranges = table(
    SCALARS,
    """
    np.arange(a), np.arange(1, a, b), np.arange(a, dtype=np.float32)
    np.linspace(a, b), np.linspace(0, a, 7, False), np.linspace(b, 9, 4, dtype=int), np.arange(a)
    np.array(a), np.array([a, 1]), np.full((2, 1), a), np.array(range(3)), np.float32((a, b))
    np.finfo(np.float32).eps, np.iinfo("i2").max, np.result_type(a, np.int8), np.sum((a, b))
    """,
)
test_shapes_from_numbers = table(
    SIZES,
    """
    np.eye(a, k=b), np.identity(a, int), np.tri(a, 2, b), np.ones((a, 2), "u1"), np.triu_indices(a)
    np.linspace(0, 1, a), np.zeros((a, 3), order="F").T.flags.c_contiguous
    """,
)
test_lists = table(
    SIZES,
    """
    x = [i * b for i in range(a)]; np.array(x), np.sum(x), np.arange(30)[x], np.zeros_like(x)
    x = [i if i < 3 else i / 2 for i in range(a)]; np.array(x), np.cumsum(x), np.sqrt(x)
    x = [[i, b] for i in range(a * a + 1)]; np.array(x), np.array(x, np.float32), np.mean(x, 0)
    x = [np.arange(3.0) * i for i in range(a)]; np.concatenate(x), np.stack(x, 1), np.vstack(x)
    """,
)
test_random_numbers = table(
    GENERATORS,
    """
    a.random(), a.random(b), a.random(2, np.float32), a.standard_normal((2, b)), a.uniform(0, b)
    a.normal(1, b), a.exponential(b, 3), a.poisson(b), a.gamma(b), a.normal(np.ones(2))
    a.integers(b), a.integers(-b, 2**40, 3), a.integers(0, b, endpoint=True), a.random()
    x = np.arange(9.0); a.shuffle(x); x, a.permutation(b), a.permutation(x), a.choice(x)
    a.choice(b), a.choice(9, b, False), a.binomial(9, 0.3), a.integers(5, size=2, dtype=np.uint8)
    """,
)


def _visit(a):
    total = 0.0
    for i, j in np.ndindex(a.shape):
        total = 2 * total + a[i, j] * j
    for index, x in np.ndenumerate(a):
        total += x * index[0]
    for x in a.flat:
        total = x - total
    return total


def test_iteration():
    check(_visit, (_GRID[::-2, :3],), (_GRID[:2],), (_GRID[:0],))


def test_a_method_sees_its_array_as_it_was_before_the_arguments_ran():
    def clear(a):
        a[:] = 0
        return 0

    check(lambda a: (a + 1).sum(clear(a)), (_GRID,))


@pytest.mark.parametrize("share", [0.0, 0.02, 0.5, 1.0])
def test_masks_of_any_density(share):
    cases = [(_LONG[:n], np.random.default_rng(n).random(n) < share) for n in (7, 8, 9, 64, 700)]
    check(_function("a[b]"), *cases)


@pytest.mark.parametrize(
    "row",
    [
        "np.sum(np.where(a > 0, a[b] * np.exp(a), 0.0))",
        "np.mean(np.clip(a, 0, 1).astype(np.float32)), np.linalg.norm(a - b), np.argmax(abs(a))",
        "(2 * a) @ np.arange(len(a)), np.sum(np.triu(np.outer(a, b))), np.round(a).max()",
    ],
)
def test_expressions_need_no_memory(row):
    compiled = saphir.jit(_function(row), cache=False)
    assert "call @saphir.allocate" not in compiled.ir(_LONG, np.arange(700))


def test_only_whole_arrays_take_the_vector_math_routines():
    def one_by_one(a, b):
        for i in range(len(a)):
            a[i] = np.exp(a[i])

    for function, is_used in (_function("np.exp(a)"), True), (one_by_one, False):
        remarks = saphir.jit(function, cache=False).remarks(_LONG, 0)
        assert any("used exp." in remark.message for remark in remarks) == is_used


def test_a_long_sum_in_single_precision_is_accurate():
    values = np.full(3_000_000, 0.1, np.float32)
    got = saphir.jit(_function("a.sum()"), cache=False)(values, 0)
    assert_same(got, np.float32(values.sum(dtype=np.float64)), 1e-7)


def test_an_answer_of_another_rank_is_an_error():
    with pytest.raises(TypeError, match=r"cov\(\) gave float64\[0 axes\]"):
        saphir.jit(_function("np.cov(a)"), cache=False)(np.ones((1, 3)), 0)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a.sum(where=a > 0)", "no argument 'where'"),
        ("np.add(a, a, dtype=int)", "no argument 'dtype'"),
        ("np.add(a)", "at most 'out'"),
        ("a.sum(0, out=np.zeros(3, np.float32))", "'out' must be an array of"),
        ("a.sum(out=np.zeros((), a.dtype))", "needs a result with axes"),
        ("a.sum(0, keepdims=b)", "'keepdims' must be a constant"),
        ("a.ravel('K')", "order='K' is not supported"),
        ("np.subtract.reduce(a)", "subtract.reduce is not supported"),
        ("i = np.arange(3); i[i] += 0.5; i", "cannot cast the output of 'add'"),
        ("(2.5).sum()", "attribute 'sum' of 'float'"),
        ("np.round(a, 0.5)", "cannot be interpreted as an integer"),
        ("np.bincount([1], minlength=2.5)", "cannot be interpreted as an integer"),
        ("np.interp(a * 1j, a[0], a[0])", "Cannot cast"),
        ("a[a]", "must be of integer"),
        ("np.fft.fft(a, out=a)", "no argument 'out'"),
    ],
)
def test_what_is_not_supported_is_refused(row, message):
    with pytest.raises(saphir.CompileError, match=message):
        saphir.jit(_function(row), cache=False)(_GRID, True)
