"""Ties a Windows process tree to the app's life with a Job Object."""

import ctypes
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_LIMIT_JOB_MEMORY = 0x200
_LIMIT_DIE_ON_UNHANDLED_EXCEPTION = 0x400  # or a crash waits behind an error box
_LIMIT_KILL_ON_JOB_CLOSE = 0x2000
_TERMINATE_SET_QUOTA_AND_RESUME = 0x1 | 0x100 | 0x800

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE
_ntdll = ctypes.WinDLL("ntdll")


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("PerProcessUserTimeLimit", ctypes.c_int64),
        ("PerJobUserTimeLimit", ctypes.c_int64),
        ("LimitFlags", wintypes.DWORD),
        ("MinimumWorkingSetSize", ctypes.c_size_t),
        ("MaximumWorkingSetSize", ctypes.c_size_t),
        ("ActiveProcessLimit", wintypes.DWORD),
        ("Affinity", ctypes.c_size_t),
        ("PriorityClass", wintypes.DWORD),
        ("SchedulingClass", wintypes.DWORD),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("BasicLimitInformation", _BasicLimits),
        ("IoInfo", ctypes.c_uint64 * 6),
        ("ProcessMemoryLimit", ctypes.c_size_t),
        ("JobMemoryLimit", ctypes.c_size_t),
        ("PeakProcessMemoryUsed", ctypes.c_size_t),
        ("PeakJobMemoryUsed", ctypes.c_size_t),
    )


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class WindowsJob:
    """The app holds the job's only handle, so the system ends the job however the app ends."""

    # Suspended, so that it can start nothing before it is in the job.
    CREATION_FLAGS = _CREATE_SUSPENDED

    def __init__(self, memory_limit: int | None) -> None:
        if getattr(sys, "frozen", False):
            # Children inherit the folder that the bundle's loader set. Python finds the app's own libraries without it.
            _kernel.SetDllDirectoryW(None)
        self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        limits = _ExtendedLimits(JobMemoryLimit=memory_limit or 0)
        limits.BasicLimitInformation.LimitFlags = (
            _LIMIT_KILL_ON_JOB_CLOSE | _LIMIT_DIE_ON_UNHANDLED_EXCEPTION | (_LIMIT_JOB_MEMORY if memory_limit else 0)
        )
        size = ctypes.sizeof(limits)
        _checked(_kernel.SetInformationJobObject(self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size))

    def adopt(self, leader: int) -> None:
        process = wintypes.HANDLE(_checked(_kernel.OpenProcess(_TERMINATE_SET_QUOTA_AND_RESUME, False, leader)))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._job, process))
            # subprocess closes the thread's handle, which ResumeThread would need.
            if status := _ntdll.NtResumeProcess(process):
                raise ctypes.WinError(_ntdll.RtlNtStatusToDosError(status))
        finally:
            _kernel.CloseHandle(process)

    def ask_to_end(self) -> None:
        """Windows has no such request for a program without a console; the end of its input is the only hint."""

    def close(self) -> None:
        if self._job:
            _kernel.TerminateJobObject(self._job, 1)
            _kernel.CloseHandle(self._job)
            self._job = wintypes.HANDLE()
