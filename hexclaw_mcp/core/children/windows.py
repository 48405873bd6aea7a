# mypy: disable-error-code="import-untyped"
"""Windows' job objects: holding our children in one, and starting the runner outside a chat client's."""

import ctypes
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from ctypes import byref, sizeof, wintypes

import psutil
import pywintypes
import win32api
import win32con
import win32event
import win32job
import win32process

assert sys.platform == "win32"

_EXTENDED_STARTUPINFO_PRESENT = 0x80000
_PROC_THREAD_ATTRIBUTE_PARENT_PROCESS = 0x20000
_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


class JobObject:
    """Takes in a suspended process and lets it run. Windows kills all the members when our handle closes."""

    def __init__(self, pid: int) -> None:
        self._job = win32job.CreateJobObject(None, "")
        limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)
        with closing(win32api.OpenProcess(win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE, False, pid)) as it:
            win32job.AssignProcessToJobObject(self._job, it)
        psutil.Process(pid).resume()

    def kill(self) -> None:
        win32job.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        self._job.Close()


def run_outside_jobs(command: Sequence[str], environment: Mapping[str, str], folder: str) -> bool:
    """Run a command to its end, in no job object. False if Windows allows that in no way, or the command fails there.

    A new process joins its parent's job, which may forbid breaking away. But any process of this user can be named
    as the parent. Nested jobs let a process break away from only some of them, so each attempt is checked.
    """
    for parent in _possible_parents():
        with suppress(OSError, pywintypes.error), ExitStack() as handles:
            process, thread = _create_suspended(command, environment, folder, parent)
            handles.callback(win32api.CloseHandle, process)
            handles.callback(win32api.CloseHandle, thread)
            if win32job.IsProcessInJob(process, None):
                win32process.TerminateProcess(process, 1)
                continue
            win32process.ResumeThread(thread)
            win32event.WaitForSingleObject(process, win32event.INFINITE)
            return bool(win32process.GetExitCodeProcess(process) == 0)
    return False


def _possible_parents() -> Iterator[int]:
    """This process, its ancestors and the desktop's. Never another user's, whose rights a child would get."""
    us = psutil.Process()
    yield us.pid
    _, desktop = win32process.GetWindowThreadProcessId(ctypes.windll.user32.GetShellWindow())
    for pid in [*(ancestor.pid for ancestor in us.parents()), desktop]:
        with suppress(psutil.Error, ValueError):
            if psutil.Process(pid).username() == us.username():
                yield pid


class _StartupInfoEx(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("texts", wintypes.LPWSTR * 3),
        ("window", wintypes.DWORD * 8),
        ("show", wintypes.WORD * 2),
        ("streams", wintypes.HANDLE * 4),
        ("attributes", wintypes.LPVOID),
    )


class _ProcessInformation(ctypes.Structure):
    _fields_ = (("process", wintypes.HANDLE), ("thread", wintypes.HANDLE), ("ids", wintypes.DWORD * 2))


def _create_suspended(
    command: Sequence[str], environment: Mapping[str, str], folder: str, parent: int
) -> tuple[int, int]:
    """The handles of the process and its thread. Neither subprocess nor pywin32 can name a parent."""
    size, created = ctypes.c_size_t(), _ProcessInformation()
    _kernel32.InitializeProcThreadAttributeList(None, 1, 0, byref(size))
    attributes = ctypes.create_string_buffer(size.value)
    startup = _StartupInfoEx(size=sizeof(_StartupInfoEx), attributes=ctypes.addressof(attributes))
    line = ctypes.create_unicode_buffer(subprocess.list2cmdline(command))
    variables = ctypes.create_unicode_buffer("".join(f"{name}={environment[name]}\0" for name in sorted(environment)))
    flags = win32con.CREATE_SUSPENDED | _EXTENDED_STARTUPINFO_PRESENT | win32con.CREATE_UNICODE_ENVIRONMENT
    flags |= subprocess.CREATE_BREAKAWAY_FROM_JOB | subprocess.CREATE_NO_WINDOW
    with ExitStack() as held:
        opened = held.enter_context(closing(win32api.OpenProcess(win32con.PROCESS_CREATE_PROCESS, False, parent)))
        handle = wintypes.HANDLE(int(opened))
        _check(_kernel32.InitializeProcThreadAttributeList(attributes, 1, 0, byref(size)))
        held.callback(_kernel32.DeleteProcThreadAttributeList, attributes)
        key, length = ctypes.c_size_t(_PROC_THREAD_ATTRIBUTE_PARENT_PROCESS), ctypes.c_size_t(sizeof(handle))
        _check(_kernel32.UpdateProcThreadAttribute(attributes, 0, key, byref(handle), length, None, None))
        _check(
            _kernel32.CreateProcessW(
                None, line, None, None, False, flags, variables, folder, byref(startup), byref(created)
            )
        )
    return created.process, created.thread


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
