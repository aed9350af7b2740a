"""Giving Polars' library an environment and a stderr of its own, so that the job's stay as they are.

Polars reads its variables with C's `getenv`, and writes its log with `write`. Like any shared library, it
calls them through its own table of addresses, the GOT. Those two entries are pointed at the few instructions
below, as memory profilers do with `malloc`. No other library, and no child process, uses that table.

The instructions cannot be Python: Polars' threads would have to wait for the GIL to write a file.
"""

from __future__ import annotations

import _thread
import ctypes
import mmap
import os
import re
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_LOAD_R11 = bytes.fromhex("49 bb")  # Followed by the address of the `_Settings`.
_INSTRUCTIONS = {
    # write(descriptor, data, size):
    #     if descriptor == 2 and stream != _NOT_DIVERTED:
    #         if stream != _NOWHERE:
    #             libc.fwrite(data, 1, size, stream)
    #         if libc.getenv(verbose) != "1" and not is_copied:
    #             if data[:8] in openings:
    #                 speaker = this thread
    #             if speaker != this thread:
    #                 return size
    #     return libc.write(descriptor, data, size)
    "write": """
        83 ff 02                    ;         cmp   edi, 2
        75 76                       ;         jne   usual
        49 8b 4b 20                 ;         mov   rcx, [r11 + stream]
        48 83 f9 ff                 ;         cmp   rcx, -1
        74 6c                       ;         je    usual
        41 53 56 52                 ;         push  r11, rsi, rdx
        e3 0c                       ;         jrcxz asked
        48 89 f7                    ;         mov   rdi, rsi
        be 01 00 00 00              ;         mov   esi, 1
        41 ff 53 28                 ;         call  [r11 + fwrite]
        4c 8b 5c 24 10              ; asked:  mov   r11, [rsp + 16]
        49 8d 7b 40                 ;         lea   rdi, [r11 + verbose]
        41 ff 53 08                 ;         call  [r11 + getenv]
        5a 5e 41 5b                 ;         pop   rdx, rsi, r11
        bf 02 00 00 00              ;         mov   edi, 2
        48 85 c0                    ;         test  rax, rax
        74 05                       ;         jz    quiet
        80 38 31                    ;         cmp   byte [rax], '1'
        74 3a                       ;         je    usual
        41 83 7b 38 00              ; quiet:  cmp   dword [r11 + is_copied], 0
        75 33                       ;         jne   usual
        64 48 8b 04 25 00 00 00 00  ;         mov   rax, fs:[0]  (this thread)
        48 83 fa 08                 ;         cmp   rdx, 8
        72 1a                       ;         jb    check
        4c 8b 06                    ;         mov   r8, [rsi]
        4d 8d 4b 50                 ;         lea   r9, [r11 + openings]
        4d 3b 01                    ; each:   cmp   r8, [r9]
        75 04                       ;         jne   next
        49 89 43 30                 ;         mov   [r11 + speaker], rax
        49 83 c1 08                 ; next:   add   r9, 8
        41 80 39 00                 ;         cmp   byte [r9], 0
        75 ed                       ;         jne   each
        49 3b 43 30                 ; check:  cmp   rax, [r11 + speaker]
        74 04                       ;         je    usual
        48 89 d0                    ;         mov   rax, rdx
        c3                          ;         ret
        41 ff 23                    ; usual:  jmp   [r11 + write]
    """,
    # getenv(name):
    #     return libc.envz_get(variables.text, variables.size, name) or libc.getenv(name)
    "getenv": """
        41 53 57 57                 ;         push  r11, rdi, rdi  (twice, to keep the stack aligned)
        48 89 fa                    ;         mov   rdx, rdi
        49 8b 7b 18                 ;         mov   rdi, [r11 + variables]
        48 8b 37                    ;         mov   rsi, [rdi]
        48 83 c7 08                 ;         add   rdi, 8
        41 ff 53 10                 ;         call  [r11 + envz_get]
        5f 5f 41 5b                 ;         pop   rdi, rdi, r11
        48 85 c0                    ;         test  rax, rax
        74 01                       ;         jz    usual
        c3                          ;         ret
        41 ff 63 08                 ; usual:  jmp   [r11 + getenv]
    """,
}
_NOT_DIVERTED = -1
_NOWHERE = 0
_LINE_BUFFERED = 1  # glibc's _IOLBF.
_LINGER_SECONDS = 2
"""A reader that a query has abandoned, as after `head`, may log after the query's end."""
_CRASHES = (
    b"\nthread '",
    b"thread '",
    b"memory allocation of",
    b"fatal runtime error",
    b"polars: memory usage",
)
"""How Polars begins what it prints even without its log, such as a panic."""
_METRICS = b"Streaming query took"
_ADDRESS = struct.Struct("P")


class _Settings(ctypes.Structure):
    """What the instructions read. They rely on this order."""

    _fields_ = (
        ("write", ctypes.c_void_p),
        ("getenv", ctypes.c_void_p),
        ("envz_get", ctypes.c_void_p),
        ("variables", ctypes.c_void_p),  # A size, and then that many bytes of "name=value\0".
        ("stream", ctypes.c_ssize_t),  # The address of the FILE that takes the log.
        ("fwrite", ctypes.c_void_p),
        ("speaker", ctypes.c_void_p),  # The thread that is printing something other than the log.
        ("is_copied", ctypes.c_int64),
        ("verbose", ctypes.c_char * 16),  # The variable's name.
        ("openings", ctypes.c_char * 64),  # The first 8 bytes of each such thing.
    )


def detour_of(native: Any) -> Detour | None:
    """The detour of Polars' native module, which is made once. None where it cannot be made."""
    if not hasattr(native, "_planscope_detour"):
        if sys.platform != "linux" or os.uname().machine != "x86_64" or sys.maxsize < 2**32:
            return None
        try:
            native._planscope_detour = Detour(os.path.realpath(native.__file__))
        except (AttributeError, LookupError, OSError):  # Not glibc, or the system forbids it.
            return None
    detour: Detour = native._planscope_detour
    return detour


class Detour:
    """It changes nothing until it is asked to. Its memory is never freed, for Polars' threads outlive us."""

    is_apart = True

    def __init__(self, library: str) -> None:
        self._libc = libc = ctypes.CDLL(None, use_errno=True)
        libc.valloc.restype = ctypes.c_void_p
        libc.valloc.argtypes = (ctypes.c_size_t,)
        libc.mprotect.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)
        libc.fdopen.restype = ctypes.c_void_p
        self._streams: dict[int, int] = {}
        self._variables: dict[str, str] = {}
        self._tables: dict[bytes, int] = {}
        self._lock = threading.Lock()
        self._lingers_until: float | None = None
        initial = _Settings(stream=_NOT_DIVERTED, verbose=b"POLARS_VERBOSE")
        self._settings = settings = _Settings.from_address(self._allocate(bytes(initial)))
        for name in ("write", "fwrite", "getenv", "envz_get"):
            setattr(settings, name, ctypes.cast(getattr(libc, name), ctypes.c_void_p).value)
        self._publish_variables()
        self.begin_query(is_log_wanted=False)

        entries = {name: list(_entries(library, getattr(settings, name))) for name in _INSTRUCTIONS}
        if not all(entries.values()):
            raise LookupError(f"{library} has no entry for write or for getenv.")
        for name, instructions in _INSTRUCTIONS.items():
            body = bytes.fromhex(re.sub(";.*", "", instructions))
            code = _LOAD_R11 + _ADDRESS.pack(ctypes.addressof(settings)) + body
            function = self._allocate(code)
            self._protect(function, mmap.PROT_READ | mmap.PROT_EXEC)
            for address, protection in entries[name]:
                self._protect(address, mmap.PROT_READ | mmap.PROT_WRITE)
                ctypes.c_void_p.from_address(address).value = function
                self._protect(address, protection)
        os.register_at_fork(after_in_child=self._after_fork)

    def set_variables(self, values: Mapping[str, str]) -> Callable[[], None]:
        """Only Polars sees them. Returns the function that takes them away."""
        added = {name: value for name, value in values.items() if name not in self._variables}
        before = {name: self._variables[name] for name in values if name not in added}
        self._variables.update(values)
        self._publish_variables()

        def restore() -> None:
            for name in added:
                self._variables.pop(name, None)
            self._variables.update(before)
            self._publish_variables()

        return restore

    def hide_from_children(self, name: str) -> None:
        """Nothing is needed: the variable is not in the process's environment."""

    def divert_log(self, pipe: int) -> Callable[[], None]:
        """Polars' log goes to the pipe. Returns the function that ends this."""
        stream = self._stream_to(pipe)
        with self._lock:
            before, self._settings.stream = self._settings.stream, stream

        def restore() -> None:
            if before > _NOWHERE:  # Another tap's, as when a recorded script calls `planscope.record`.
                self._settings.stream = before
            elif self._settings.stream == stream:
                self._linger()
            if stream != _NOWHERE:
                self._libc.fflush(ctypes.c_void_p(stream))

        return restore

    def _stream_to(self, pipe: int) -> int:
        """Polars writes a line in about ten pieces. C's buffer makes one system call of them."""
        if pipe not in self._streams and (stream := self._libc.fdopen(pipe, b"w")):
            self._libc.setvbuf(ctypes.c_void_p(stream), None, _LINE_BUFFERED, ctypes.c_size_t(0))
            self._streams[pipe] = stream
        return self._streams.get(pipe, _NOWHERE)

    def begin_query(self, *, is_log_wanted: bool) -> None:
        """Take note of what the job asks Polars to print."""
        openings = (*_CRASHES, _METRICS) if os.environ.get("POLARS_LOG_METRICS") == "1" else _CRASHES
        self._settings.openings = b"".join(opening[:8] for opening in openings)
        self._settings.is_copied = is_log_wanted
        self._settings.speaker = None

    def _after_fork(self) -> None:
        """Neither the timer nor a thread that held the lock has come along."""
        self._lock, self._lingers_until = threading.Lock(), None
        self._settings.stream = _NOT_DIVERTED

    def _linger(self) -> None:
        """Throw the log away for a little longer."""
        with self._lock:
            has_timer = self._lingers_until is not None
            self._lingers_until = time.monotonic() + _LINGER_SECONDS
            self._settings.stream = _NOWHERE
        if not has_timer:
            with suppress(RuntimeError):  # Python is exiting.
                _thread.start_new_thread(self._end_lingering, ())

    def _end_lingering(self) -> None:
        while True:
            with self._lock:
                left = (self._lingers_until or 0) - time.monotonic()
                if left <= 0:
                    self._lingers_until = None
                    if self._settings.stream == _NOWHERE:
                        self._settings.stream = _NOT_DIVERTED
                    return
            time.sleep(left)

    def _publish_variables(self) -> None:
        """Another thread may be reading the last table, so a table is never changed."""
        text = os.fsencode("".join(f"{name}={value}\0" for name, value in list(self._variables.items())))
        if text not in self._tables:
            self._tables[text] = self._allocate(_ADDRESS.pack(len(text)) + text)
        self._settings.variables = self._tables[text]

    def _allocate(self, content: bytes) -> int:
        """The address of a copy, on pages of its own."""
        pages = len(content) // mmap.PAGESIZE + 1
        address: int | None = self._libc.valloc(pages * mmap.PAGESIZE)
        if address is None:
            raise MemoryError
        ctypes.memmove(address, content, len(content))
        return address

    def _protect(self, address: int, protection: int) -> None:
        if self._libc.mprotect(address - address % mmap.PAGESIZE, mmap.PAGESIZE, protection):
            raise OSError(ctypes.get_errno(), "mprotect failed")


def _entries(library: str, function: int) -> Iterator[tuple[int, int]]:
    """The address and the protection of each place where the library keeps this function's address."""
    lines = Path("/proc/self/maps").read_bytes().splitlines()
    segments = [line.split()[:2] for line in lines if line.endswith(b" " + os.fsencode(library))]
    for span, permissions in segments[-2:]:  # The loader's tables and the data come after the code.
        if permissions not in (b"r--p", b"rw-p"):
            continue
        start, end = (int(bound, 16) for bound in span.split(b"-"))
        protection = mmap.PROT_READ | mmap.PROT_WRITE if b"w" in permissions else mmap.PROT_READ
        memory = memoryview((ctypes.c_char * (end - start)).from_address(start))
        for found in re.finditer(re.escape(_ADDRESS.pack(function)), memory):
            if found.start() % _ADDRESS.size == 0:
                yield start + found.start(), protection
