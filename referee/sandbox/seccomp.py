"""A system call filter that closes what namespaces leave open."""

import errno
import platform
import socket
import struct

# For each machine, its AUDIT_ARCH constant and its column in the tables below.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_CLONE, _UNSHARE, _SOCKET = (56, 220), (272, 97), (41, 198)
_FLOCK, _FCNTL = (73, 32), (72, 25)

# These answer "not implemented", which libraries take as a cue to do without.
_ABSENT = {
    "clone3": (435, 435),  # Its flags are out of a filter's sight.
    "ptrace": (101, 117),
    "process_vm_writev": (311, 271),
    "pidfd_getfd": (438, 438),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
    "open_by_handle_at": (304, 265),
    # With these, one bot could watch another open a file that both are shown.
    "inotify_init": (253, 26),
    "inotify_init1": (294, 26),
    "fanotify_init": (300, 262),
}
# These hold memory that belongs to no process, which only a cgroup can count.
_UNCOUNTED = {
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
}
# These succeed and do nothing. Waits for a CPU are refunded, so a bot must not arrange its own.
_IGNORED = {
    "setpriority": (141, 140),
    "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
}
# A lock on a file that two bots are shown would let them signal, so locks succeed and do nothing.
_SET_LOCK = (6, 7, 37, 38)
# The commands of fcntl that leave no mark on the file: descriptors, flags, signals, pipes, seals,
# and asking about locks. Leases, notices of change and write hints are not among them.
_PRIVATE_FCNTL = (*range(6), *range(8, 12), 15, 16, 36, 1025, *range(1030, 1035))

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_X32_CALLS = 0x40000000
_CLONE_NEWUSER = 0x10000000
_AF_NETLINK = 16


def available() -> bool:
    return platform.machine() in _MACHINES


def program(*, memory_is_counted: bool, may_lock: bool) -> bytes:
    """The filter as classic BPF. A jump gives the steps to skip if it holds, and if it does not."""
    architecture, column = _MACHINES[platform.machine()]
    absent = _ABSENT if memory_is_counted else _ABSENT | _UNCOUNTED
    steps = [
        # Calls of another ABI have other numbers, and would slip past.
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, architecture, 1, 0),
        _step(_RETURN, _FAIL | errno.ENOSYS),
        _step(_LOAD, _NUMBER),
        _step(_IF_AT_LEAST, _X32_CALLS, 0, 1),
        _step(_RETURN, _FAIL | errno.ENOSYS),
    ]
    for calls, error in ((absent, errno.ENOSYS), (_IGNORED, 0)):
        for numbers in calls.values():
            steps += [_step(_IF_EQUAL, numbers[column], 0, 1), _step(_RETURN, _FAIL | error)]
    if not may_lock:
        steps += _without_locks(column)
    # In a user namespace of its own, a bot could mount a tmpfs of any size.
    for numbers in (_CLONE, _UNSHARE):
        steps += [
            _step(_IF_EQUAL, numbers[column], 0, 4),
            _step(_LOAD, _FIRST_ARGUMENT),
            _step(_IF_ANY_BIT, _CLONE_NEWUSER, 0, 1),
            _step(_RETURN, _FAIL | errno.EPERM),
            _step(_RETURN, _ALLOW),
        ]
    # A network namespace does not confine every family: vsock reaches a virtual machine's host.
    families = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, _AF_NETLINK)
    steps += [
        _step(_IF_EQUAL, _SOCKET[column], 0, len(families) + 2),
        _step(_LOAD, _FIRST_ARGUMENT),
        *(_step(_IF_EQUAL, family, len(families) - n, 0) for n, family in enumerate(families)),
        _step(_RETURN, _FAIL | errno.EAFNOSUPPORT),
        _step(_RETURN, _ALLOW),
    ]
    return b"".join(steps)


def _without_locks(column: int) -> list[bytes]:
    outcomes = dict.fromkeys(_PRIVATE_FCNTL, _ALLOW) | dict.fromkeys(_SET_LOCK, _FAIL | 0)
    fcntl = [_step(_LOAD, _SECOND_ARGUMENT)]
    for command, outcome in outcomes.items():
        fcntl += [_step(_IF_EQUAL, command, 0, 1), _step(_RETURN, outcome)]
    fcntl.append(_step(_RETURN, _FAIL | errno.EINVAL))
    return [
        _step(_IF_EQUAL, _FLOCK[column], 0, 1),
        _step(_RETURN, _FAIL | 0),
        _step(_IF_EQUAL, _FCNTL[column], 0, len(fcntl)),
        *fcntl,
    ]


def _step(code: int, value: int, if_so: int = 0, if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_so, if_not, value)
