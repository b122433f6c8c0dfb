"""A folder, and what its access control lists let other users do."""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import byref, c_uint8, c_uint16, c_uint32, c_void_p, c_wchar_p

from saphir.systems.base import Folder

assert sys.platform == "win32"

import _winapi  # noqa: E402
import msvcrt  # noqa: E402

_LIST_AND_READ_CONTROL = 0x2_0001
_SHARE_ALL_BUT_DELETE = 3
_BACKUP_SEMANTICS = 0x0200_0000  # It lets a folder be opened.
_SHARING_VIOLATION = 32

_FILE_OBJECT = 1
_OWNER_AND_DACL = 5
_THIS_TOKEN, _TOKEN_USER = -4, 1
_DENYING_TYPES = (1, 6, 10, 12)
_INHERIT_ONLY = 8
# Writing and appending, deleting a child, changing the list or the owner, and the generic rights.
_WRITING = 0x2 | 0x4 | 0x40 | 0x4_0000 | 0x8_0000 | 0x1000_0000 | 0x4000_0000
# The system and administrators can do anything anyway. The last stands for the owner.
_TRUSTED = ("S-1-5-18", "S-1-5-32-544", "S-1-3-4")

_security = ctypes.WinDLL("advapi32")
_free = ctypes.WinDLL("kernel32").LocalFree


class WindowsFolder(Folder):
    __slots__ = ("_handle", "_path")

    def __init__(self, path: str) -> None:
        self._path = os.path.abspath(path)
        create = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create.restype = ctypes.c_ssize_t
        access = _LIST_AND_READ_CONTROL, _SHARE_ALL_BUT_DELETE
        self._handle = create(path, *access, None, _winapi.OPEN_EXISTING, _BACKUP_SEMANTICS, None)
        if self._handle == -1:
            raise ctypes.WinError(ctypes.get_last_error())

    def is_private(self, file: int | None = None) -> bool:
        handle = self._handle if file is None else msvcrt.get_osfhandle(file)
        return _writers(handle) <= {_user(), *_TRUSTED}

    def _at(self, name: str) -> str:
        return os.path.join(self._path, name)

    def open(self, name: str, flags: int) -> int:
        return os.open(self._at(name), flags, 0o600)

    def touch(self, name: str, file: int) -> None:
        os.utime(self._at(name))

    def replace(self, old: str, new: str) -> None:
        os.replace(self._at(old), self._at(new))

    def unlink(self, name: str) -> None:
        try:
            os.unlink(self._at(name))
        except PermissionError as error:
            if error.winerror != _SHARING_VIOLATION:  # Then it is in use, and may stay.
                raise

    def names(self) -> list[str]:
        return os.listdir(self._path)

    def status(self, name: str) -> os.stat_result:
        return os.lstat(self._at(name))

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)


def _writers(handle: int) -> set[str]:
    """Name the owner and all who may write. What is not understood counts as a stranger."""
    owner, entries, descriptor = c_void_p(), c_void_p(), c_void_p()
    parts = byref(owner), None, byref(entries), None, byref(descriptor)
    if _security.GetSecurityInfo(c_void_p(handle), _FILE_OBJECT, _OWNER_AND_DACL, *parts):
        return {"unknown"}
    try:
        if not entries.value:
            return {"everyone"}
        writers, entry = {_name(owner.value)}, entries.value + 8
        for _ in range(c_uint16.from_address(entries.value + 4).value):
            type, flags = (c_uint8 * 2).from_address(entry)
            rights = c_uint32.from_address(entry + 4).value
            if type not in _DENYING_TYPES and not flags & _INHERIT_ONLY and rights & _WRITING:
                writers.add("unknown" if type else _name(entry + 8))
            entry += c_uint16.from_address(entry + 2).value
        return writers
    finally:
        _free(descriptor)


def _user() -> str:
    record, size = (c_void_p * 32)(), c_uint32()
    token = c_void_p(_THIS_TOKEN)
    if not _security.GetTokenInformation(token, _TOKEN_USER, record, 256, byref(size)):
        raise PermissionError(None, "the user is unknown")
    return _name(record[0])


def _name(identifier: int | None) -> str:
    text = c_wchar_p()
    _security.ConvertSidToStringSidW(c_void_p(identifier), byref(text))
    name = text.value or "unknown"
    _free(text)
    return name
