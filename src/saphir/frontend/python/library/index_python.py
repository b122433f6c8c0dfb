"""Python's own part of the index."""

from __future__ import annotations

_ORDERED = (
    "__equal__=equal __not_equal__=not_equal __less__=less __less_equal__=less_equal "
    "__greater__=greater __greater_equal__=greater_equal index count"
)
_HASHED = "__len__=count __contains__=contains clear"

PYTHON: dict[str, dict[str, str]] = {
    "builtins": {
        "essentials": "len=length range=make_range enumerate=numbered zip=zipped abs=absolute "
        "isinstance=is_instance type=class_ bool=to_bool int=to_int float=to_float "
        "complex=to_complex min=least max=greatest print=show",
        "sequences": "sum=total any=any_of all=all_of reversed=backwards iter=iterate "
        "next=first_of map=mapped filter=filtered tuple=to_tuple slice=make_slice str=to_text "
        "ord=code_point _extreme=extreme",
        "scalars": "round=rounded divmod=quotient_and_rest pow=power",
        "lists": "list=make sorted=sorted_copy _leading=leading _around_rest=around_rest",
        "dicts": "dict=make_dict set=make_set _prepare=prepare",
    },
    "saphir": {"threads": "prange"},
    "saphir.api.jit.gpu": {
        "device": "thread_index group_index group_size group_count grid_index grid_size barrier "
        "group_array atomic_add atomic_min atomic_max atomic_exchange atomic_compare_exchange"
    },
    "saphir.api.jit.threads": {"threads": "get_num_threads set_num_threads"},
    "_operator": {"scalars": "index"},
    "_heapq": {"heaps": "heapify heappop heappush heappushpop heapreplace"},
    "_bisect": {"heaps": "bisect_left bisect_right insort_left insort_right"},
    "math": {
        "real_math": "acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh "
        "degrees dist erf erfc exp exp2 expm1 fabs factorial floor fmod frexp gamma gcd hypot "
        "isclose isfinite isinf isnan isqrt lcm ldexp lgamma log log10 log1p log2 modf nextafter "
        "perm pow=power prod radians remainder sin sinh sqrt tan tanh trunc"
    },
    "math.integer": {"real_math": "comb factorial gcd isqrt lcm perm"},
    "cmath": {
        "complex_math": "acos acosh asin asinh atan atanh cos cosh exp isclose isfinite isinf "
        "isnan log log10 phase polar rect sin sinh sqrt tan tanh"
    },
    "number": {
        "essentials": "real imag",
        "scalars": "__index__=index bit_length bit_count is_integer conjugate",
    },
    "int": {"operators": "power=int_power divide=int_divide excess"},
    "float": {"operators": "power=float_power"},
    "complex": {"complex_math": "absolute divide power"},
    "str": {"sequences": "__add__=concatenated __len__=text_length"},
    "text": {"sequences": "__add__=concatenated"},
    "tuple": {
        "essentials": "__len__=tuple_length __add__=joined",
        "sequences": f"{_ORDERED} __contains__=tuple_contains __multiply__=repeated "
        "__rmultiply__=repeated _replace=with_fields",
    },
    "range": {
        "sequences": "__len__=range_length __getitem__=range_item __contains__=range_contains "
        "start stop step"
    },
    "slice": {"sequences": "start stop step"},
    "frozenset": {"sequences": "__contains__=frozen_contains"},
    "iterator": {"sequences": "__contains__=contains"},
    "list": {
        "storage": "__len__=length from_display=list_from_display",
        "sequences": f"{_ORDERED} __contains__=contains",
        "lists": "__getitem__=get_item __setitem__=set_item __delitem__=delete_item __add__=joined "
        "__iadd__=extended __multiply__=repeated __rmultiply__=repeated __imultiply__=repeat "
        "append clear copy=make extend insert pop remove reverse sort",
    },
    "dict": {
        "storage": "from_display=dict_from_display",
        "dicts": f"{_HASHED} __getitem__=get_item __setitem__=set_item __delitem__=remove "
        "__iter__=keys copy=make_dict get items keys pop popitem=pop_last setdefault=set_default "
        "update values __bitwise_or__=merged __ibitwise_or__=merge",
        "sets": "__equal__=equal __not_equal__=not_equal",
    },
    "set": {
        "dicts": f"{_HASHED} __iter__=no_order from_display=make_set add copy=make_set discard "
        "remove update=add_all",
        "sets": "__equal__=equal __not_equal__=not_equal __less__=is_proper_subset "
        "__less_equal__=is_subset __greater__=is_proper_superset __greater_equal__=is_superset "
        "__bitwise_or__=union __ibitwise_or__=unite __bitwise_and__=intersection "
        "__ibitwise_and__=intersect __subtract__=difference __isubtract__=subtract "
        "__bitwise_xor__=either __ibitwise_xor__=toggle",
    },
}
