"""NumPy's part of the index.

"kernel" holds what each ufunc does to one element. In a loop over an array, an "array kernel" for
that ufunc and kind of number comes first. What is listed under "host" is run by NumPy itself.
"""

from __future__ import annotations


def _from_c(names: str) -> str:
    return " ".join(f"{name}=c_{name.replace('arc', 'a')}" for name in names.split())


def _hosted(prefix: str, names: str) -> str:
    return " ".join(f"{name}={prefix}{name}" for name in names.split())


_REDUCTIONS = "sum=sum_ prod max=max_ min=min_ any=any_ all=all_ mean var std trace"
_CIRCULAR = "sin cos tan sinh cosh tanh"

NUMPY: dict[str, dict[str, str]] = {
    "numpy": {
        "attributes": "shape=shape_of_any ndim=ndim_of_any size=size_of_any",
        "conversion": "array asarray asanyarray=asarray ascontiguousarray asfortranarray copy "
        "copyto isscalar",
        "creation": "empty zeros ones full empty_like zeros_like ones_like full_like astype scalar "
        "dtype finfo iinfo result_type issubdtype",
        "fancy": "nonzero flatnonzero argwhere extract take take_along_axis",
        "iteration": "ndindex ndenumerate unravel_index",
        "joining": "concatenate stack hstack vstack dstack column_stack append roll repeat tile "
        "meshgrid",
        "products": "matmul dot inner vdot outer cross",
        "ranges": "arange linspace logspace eye identity tri tril triu tril_indices triu_indices "
        "diag fill_diagonal",
        "reductions": f"{_REDUCTIONS} amax=max_ amin=min_ count_nonzero ptp nansum nanprod "
        "nancumsum nancumprod nanmax nanmin nanmean nanvar nanstd",
        "scans": "cumsum cumprod diff argmax argmin",
        "sorting": "sort argsort median searchsorted digitize bincount histogram interp",
        "selection": "where clip round=round_ around=round_ real imag angle iscomplexobj isrealobj "
        "isclose allclose array_equal nan_to_num divmod=divmod_",
        "views": "reshape ravel transpose swapaxes moveaxis expand_dims squeeze flip flipud fliplr "
        "broadcast_to diagonal atleast_1d atleast_2d atleast_3d",
        "host": "histogram2d histogram_bin_edges cov corrcoef convolve correlate einsum "
        "tensordot kron unique partition argpartition lexsort nanmedian percentile "
        "nanpercentile quantile nanquantile nanargmax nanargmin average gradient trapezoid polyfit "
        "polyval isin intersect1d union1d setdiff1d delete insert pad unwrap sinc vander geomspace "
        "hanning hamming blackman bartlett kaiser i0 packbits unpackbits modf frexp",
    },
    "numpy.linalg": {
        "products": "norm",
        "host": _hosted(
            "linalg.",
            "solve inv pinv det slogdet cholesky qr svd svdvals eig eigh eigvals eigvalsh lstsq "
            "matrix_power matrix_rank cond multi_dot",
        ),
    },
    "numpy.fft": {
        "host": _hosted(
            "fft.",
            "fft ifft rfft irfft hfft ihfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn "
            "fftfreq rfftfreq fftshift ifftshift",
        )
    },
    "ndarray": {
        "attributes": "shape ndim size dtype itemsize nbytes strides flags real imag item "
        "conjugate conj=conjugate __len__=length __bool__=truth",
        "conversion": "tolist",
        "creation": "copy astype fill",
        "fancy": "get_fancy put_fancy nonzero take",
        "iteration": "flat",
        "joining": "repeat",
        "scans": "cumsum cumprod argmax argmin",
        "sorting": "sort=sort_in_place argsort searchsorted",
        "products": "dot",
        "reductions": _REDUCTIONS,
        "selection": "clip=clipped round=round_ __contains__=contains",
        "views": "T transpose=transposed reshape=reshaped ravel flatten swapaxes squeeze diagonal "
        "view",
        "host": _hosted(".", "partition argpartition"),
    },
    "number": {
        "attributes": "dtype itemsize item",
        "creation": "astype",
        "selection": "round=round_",
    },
    "generic": {  # What only NumPy's scalars have.
        "attributes": "shape ndim size",
        "reductions": "sum=sum_ prod max=max_ min=min_ any=any_ all=all_ mean",
        "selection": "clip=clipped",
    },
    "flags": {"attributes": "c_contiguous contiguous=c_contiguous f_contiguous writeable"},
    "flatiter": {"iteration": "__len__=length __getitem__=get __setitem__=put"},
    "Generator": {
        "generators": "random standard_normal standard_exponential uniform normal lognormal "
        "exponential gamma poisson integers shuffle permutation choice",
        "host": _hosted(
            ".",
            "beta binomial chisquare dirichlet f geometric gumbel hypergeometric laplace logistic "
            "multinomial multivariate_normal negative_binomial pareto permuted power rayleigh "
            "standard_cauchy standard_gamma standard_t triangular vonmises wald weibull",
        ),
    },
    "ufunc": {
        "reducing": "reduce",
        "scans": "accumulate",
        "selection": "outer=ufunc_outer",
        "fancy": "at=ufunc_at",
    },
    "kernel": {
        "ufuncs": "power float_power=power floor_divide remainder fmod maximum minimum fmax fmin "
        "square reciprocal floor=same ceil=same trunc=same rint conjugate sign heaviside isnan "
        "isinf isfinite signbit copysign ldexp logical_and logical_or logical_xor logical_not "
        "radians deg2rad=radians degrees rad2deg=degrees logaddexp logaddexp2 gcd lcm "
        "bitwise_count "
        + _from_c(
            f"exp exp2 expm1 log log2 log10 log1p sqrt cbrt hypot nextafter {_CIRCULAR} arcsin "
            "arccos arctan arctan2 arcsinh arccosh arctanh"
        ),
        "complex_ufuncs": "multiply divide absolute equal not_equal less less_equal greater "
        "greater_equal",
    },
    "complex kernel": {
        "complex_ufuncs": "power conjugate rint sign exp2 expm1 log2 log10 log1p "
        + _from_c(f"exp log sqrt {_CIRCULAR} asin acos atan asinh acosh atanh")
    },
    "array kernel": {
        "array_ufuncs": "power_by_scalar_f=power_by_scalar power_f=power exp_f=exp "
        "exp_c=complex_exp log_f=log "
        "sin_f=sin cos_f=cos tanh_f=tanh",
        "complex_ufuncs": "absolute_c=magnitude",
    },
}
