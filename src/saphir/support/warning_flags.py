"""Which warnings are on and which are errors, by gcc's rules for its `-W` flags."""

from __future__ import annotations

IGNORED = "ignored"
WARNING = "warning"
ERROR = "error"

_DEFAULT_ERROR_LIMIT = 20

# A warning that no flag names follows its group, and so on upwards. The rest are on by default.
GROUP_OF = {
    name: group
    for group, names in {
        "": "all extra format=2 system-headers",
        "all": "address format implicit maybe-uninitialized parentheses pointer-sign return-type "
        "uninitialized unused",
        "extra": "sign-compare unused-parameter",
        "format": "format-extra-args",
        "format=2": "format-security",
        "unused": "unused-but-set-variable unused-function unused-label unused-value "
        "unused-variable",
        "unused-variable": "unused-const-variable",
    }.items()
    for name in names.split()
}
# These are on by default, but their groups can turn them off or make them errors.
_FOLLOWERS = {
    "implicit-int": "implicit",
    "implicit-function-declaration": "implicit",
    "return-mismatch": "return-type",
}
# What the standard forbids, so that `-pedantic-errors` refuses it.
_VIOLATIONS = (
    *("discarded-qualifiers", "implicit-function-declaration", "implicit-int", "int-conversion"),
    *("incompatible-pointer-types", "compare-distinct-pointer-types", "return-mismatch"),
)
_OLD_SPELLINGS = {
    "-W": "-Wextra",
    "-Werror-implicit-function-declaration": "-Werror=implicit-function-declaration",
}


class Policy:
    __slots__ = ("_is_error", "_is_on", "_is_quiet", "_is_strict", "asks_for_more", "error_limit")

    def __init__(self, flags: list[str]) -> None:
        self._is_on: dict[str, bool] = {}
        self._is_error: dict[str, bool] = {}
        self._is_quiet = "-w" in flags
        self._is_strict = False
        self.error_limit = _DEFAULT_ERROR_LIMIT  # 0 for none.
        for flag in flags:
            self._obey(_OLD_SPELLINGS.get(flag, flag))
        # Than the warnings that are on by default.
        self.asks_for_more = any(map(self.is_on, GROUP_OF))

    def _obey(self, flag: str) -> None:
        head, _, value = flag.partition("=")
        if head in ("-fmax-errors", "-ferror-limit") and value.isdecimal():
            self.error_limit = int(value[:9])
        elif flag == "-Wfatal-errors":
            self.error_limit = 1
        elif flag == "-pedantic-errors":
            self._is_error |= dict.fromkeys(_VIOLATIONS, True)
        elif flag in ("-Werror", "-Wno-error"):
            self._is_strict = flag == "-Werror"
        elif head == "-Wno-error":
            self._is_error[value.partition("=")[0]] = False
        elif head == "-Werror":
            self._is_error[value.partition("=")[0]] = True
            self._obey("-W" + value)
        elif head.startswith("-Wno-"):
            self._is_on[head[5:]] = False
        elif head.startswith("-W"):
            self._is_on[head[2:]] = value != "0"
            if head == "-Wformat" and value:
                self._is_on["format=2"] = value == "2"

    def is_on(self, name: str) -> bool:
        if self._is_quiet or name in self._is_on:
            return not self._is_quiet and self._is_on[name]
        if name in _FOLLOWERS:
            return self._is_on.get(_FOLLOWERS[name], True)
        if name == "unused-parameter" and not self.is_on("unused"):
            return False  # It takes both groups.
        group = GROUP_OF.get(name)
        return group is None or (group != "" and self.is_on(group))

    def severity(self, name: str, pragmas: dict[str, str] | None = None) -> str:
        """`pragmas` has what `#pragma GCC diagnostic` says at the place, which overrides flags."""
        if self._is_quiet:
            return IGNORED
        if pragmas and name in pragmas:
            return pragmas[name]
        if not self.is_on(name):
            return IGNORED
        while name and name not in self._is_error:
            name = GROUP_OF.get(name) or _FOLLOWERS.get(name, "")
        return ERROR if self._is_error.get(name, self._is_strict) else WARNING


def members_of(group: str) -> list[str]:
    """Return a warning's name and the names of all that it includes."""
    inner = [name for name, outer in (GROUP_OF | _FOLLOWERS).items() if outer == group != ""]
    return [group, *[member for name in inner for member in members_of(name)]]
