"""The seccomp filter: what computing and using files need, and nothing else."""

import errno
import fcntl
import os
import socket
import termios

import pyseccomp as seccomp

# Absent on purpose: sockets, ptrace, namespaces, System V IPC, io_uring, memfd, leaving the process
# group, and the file calls that some versions of Landlock do not govern (truncate, openat2, xattr).
_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close close_range
    dup dup2 dup3 pipe pipe2 sendfile fsync fdatasync ftruncate fadvise64
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask creat mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat symlink symlinkat
    brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
    fork vfork execve exit exit_group wait4 waitid futex set_robust_list set_tid_address rseq
    arch_prctl sched_yield sched_getaffinity sched_getparam sched_getscheduler getcpu
    sched_get_priority_min sched_get_priority_max
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm setitimer getitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit setrlimit getrusage getrandom uname sysinfo
"""
# Landlock leaves a file's mode, owner and times open to its owner. `shutil.copy` sets them, so
# these succeed and do nothing.
_IGNORED = """chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat flock"""
_SIGNALS = "kill tkill tgkill"
_XATTRS = "listxattr llistxattr flistxattr"
_CLONE_NAMESPACES = 0x7E020000
_PR_SET_PDEATHSIG, _PR_SET_NAME, _PR_SET_CHILD_SUBREAPER = 1, 15, 36


def build_filter(*, signals_are_scoped: bool) -> seccomp.SyscallFilter:
    """Unless something else keeps signals inside the sandbox, none may be sent at all."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: seccomp.Arg) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name, *conditions)

    def allow_when(name: str, position: int, *values: int, mask: int = 0xFFFFFFFF) -> None:
        for value in values:
            add(seccomp.ALLOW, name, seccomp.Arg(position, seccomp.MASKED_EQ, mask, value))

    add(seccomp.ALLOW, _ALLOWED)
    add(seccomp.ERRNO(0), _IGNORED)
    add(seccomp.ERRNO(errno.ENOTSUP), _XATTRS)
    add(seccomp.ERRNO(errno.EACCES), "socket")
    add(seccomp.ALLOW if signals_are_scoped else seccomp.ERRNO(errno.EPERM), _SIGNALS)
    allow_when("clone", 0, 0, mask=_CLONE_NAMESPACES)
    allow_when("prlimit64", 0, 0)
    allow_when("prctl", 0, _PR_SET_PDEATHSIG, _PR_SET_NAME, _PR_SET_CHILD_SUBREAPER)
    # One end of a datagram pair could send to any socket on the machine.
    allow_when("socketpair", 1, socket.SOCK_STREAM, mask=0xF)
    # Not F_SETOWN, which sends signals, nor locks and leases, which stall other processes.
    descriptors = fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD
    allow_when("fcntl", 1, *descriptors, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_GETLK)
    for lock in fcntl.F_SETLK, fcntl.F_SETLKW:  # SQLite insists on them.
        add(seccomp.ERRNO(0), "fcntl", seccomp.Arg(1, seccomp.MASKED_EQ, 0xFFFFFFFF, lock))
    terminal = termios.TCGETS, termios.TIOCGWINSZ, termios.FIONREAD
    allow_when("ioctl", 1, *terminal, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
    # Before its third version, Landlock lets a read-only open truncate.
    writes = [mode | extra for mode in (os.O_WRONLY, os.O_RDWR) for extra in (0, os.O_TRUNC)]
    for name, position in ("open", 1), ("openat", 2):
        allow_when(name, position, os.O_RDONLY, *writes, mask=os.O_ACCMODE | os.O_TRUNC)
    return rules
