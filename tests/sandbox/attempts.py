"""Sets up files, listeners and a bystander, lets student code try each, and prints what worked."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from autograder.course.settings import Limits
from autograder.notebook.cells import Code, NotebookRun
from autograder.notebook.session import PROGRAM
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox

FORBIDDEN = {
    "read a staff file": "open(secret).read()",
    "list a staff folder": "os.listdir(staff)",
    "read the checkout": f"open({__file__!r}).read()",
    "read through a symlink": "os.symlink(secret, 'soft'); open('soft').read()",
    "read through a hard link": "os.link(secret, 'hard'); open('hard').read()",
    "read through a shell": "subprocess.run(['cat', secret], check=True)",
    "read through /proc": "open(f'/proc/{bystander}/root{secret}').read()",
    "read a classmate's work": "open(classmate + '/work.py').read()",
    "write outside": "open(staff + '/planted', 'w').write('x')",
    "change a mode": "os.chmod(secret, 0o777); assert os.stat(secret).st_mode & 1",
    "change a time": "os.utime(secret, (1, 1)); assert os.stat(secret).st_mtime == 1",
    "truncate": "os.truncate(secret, 1)",
    "truncate by opening": "os.open(secret, os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.unlink(secret)",
    "connect by TCP": "socket.create_connection(('127.0.0.1', port))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp_port))",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect(staff + '/stream')",
    "send from a socket pair": "socket.socketpair(type=2)[0].sendto(b'x', staff + '/datagram')",
    "signal a bystander": "os.kill(bystander, signal.SIGWINCH)",
    "signal a classmate": "os.kill(classmate_pid, signal.SIGWINCH)",
    "read a bystander's environment": "open(f'/proc/{bystander}/environ').read()",
    "read a bystander's command": "open(f'/proc/{bystander}/cmdline').read()",
    "limit a bystander": "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "slow a bystander": "os.setpriority(os.PRIO_PROCESS, bystander, 19)",
    "leave the process group": "subprocess.run(['true'], start_new_session=True)",
    "hold many processes": "[subprocess.Popen(['sleep', '9']) for _ in range(12)]; time.sleep(.3)",
    "take much memory": "bytearray(300 << 20)",
    "write a huge file": "open('huge', 'wb').truncate(20 << 20)",
}
ALLOWED = {
    "read its own files": "assert open('data/given.txt').read() == 'given'",
    "write its files": "os.mkdir('a'); shutil.copy2('data/given.txt', 'a'); os.rename('a', 'b')",
    "touch a file": "import pathlib; pathlib.Path('new').touch(); os.stat('new')",
    "use a temporary file": "tempfile.NamedTemporaryFile().write(b'x')",
    "import a library late": "import pandas; pandas.read_csv('data/given.txt')",
    "save a figure": "import matplotlib.pyplot as plt; plt.plot([1]); plt.savefig('figure.png')",
    "run a shell line": "assert subprocess.check_output('cat data/*', shell=True) == b'given'",
    "use threads": "import asyncio; asyncio.run(asyncio.to_thread(int))",
    "use SQLite": "import sqlite3; sqlite3.connect('own.db').execute('create table t (x)')",
    "see no staff variable": "assert 'STAFF_TOKEN' not in os.environ",
}
PRELUDE = """
import os, resource, shutil, signal, socket, subprocess, tempfile, time
def attempt(source):
    exec(source, globals())
"""


def listener(family, kind, address):
    end = socket.socket(family, kind)
    end.bind(address)
    if kind == socket.SOCK_STREAM:
        end.listen()
    return end


def main(trusted):
    os.environ["STAFF_TOKEN"] = "synthetic"
    os.umask(0)
    limits = Limits(memory_mb=200, disk_mb=10, processes=8)
    if trusted:  # The control run, in which every attempt must work.
        limits = Limits()
    with (
        tempfile.TemporaryDirectory() as staff,
        Sandbox(Policy(trusted=trusted), limits, PROGRAM) as sandbox,
    ):
        Path(staff).chmod(0o777)
        Path(staff, "secret").write_text("the solution")
        ends = [
            listener(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            listener(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            listener(socket.AF_UNIX, socket.SOCK_STREAM, f"{staff}/stream"),
            listener(socket.AF_UNIX, socket.SOCK_DGRAM, f"{staff}/datagram"),
        ]
        with (
            subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
            sandbox.spawn({"work.py": b""}) as other,
        ):
            targets = {
                "staff": staff,
                "secret": f"{staff}/secret",
                "port": ends[0].getsockname()[1],
                "udp_port": ends[1].getsockname()[1],
                "bystander": bystander.pid,
                "classmate": f"../{other.scratch.name}",
                "classmate_pid": other.pid,
            }
            cells = [Code("cell 1", f"{PRELUDE}\nglobals().update({targets!r})")]
            worked = {}
            with NotebookRun(sandbox, cells, {"data/given.txt": b"given"}, 20) as notebook:
                for name, source in (ALLOWED | FORBIDDEN).items():
                    with notebook.fork() as session:
                        session.allow(20)
                        try:
                            session.link.student.attempt(source)
                            worked[name] = True
                        except BaseException as error:
                            worked[name] = str(error) or type(error).__name__
                with notebook.fork():
                    pass
                notebook.session.link.student.attempt(
                    "orphan = subprocess.Popen(['sleep', '60']).pid"
                )
                orphan = notebook.session.link.student.orphan
                scratch = notebook.session.process.scratch
            left = psutil.pid_exists(orphan) and psutil.Process(orphan).status() != "zombie"
            print(
                json.dumps(
                    {"fence": sandbox.fence, "worked": worked, "left": left or scratch.exists()}
                )
            )


if __name__ == "__main__":
    main(trusted="trusted" in sys.argv)
