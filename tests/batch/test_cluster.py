"""`--scheduler`, on a real scheduler with worker processes of its own, all on loopback."""

import socket
import time

import psutil
import pytest
from distributed import Client, LocalCluster

from autograder.gradebook import Gradebook

# Right only if it cannot connect.
CALLER = """
import socket
try:
    socket.create_connection(("127.0.0.1", {port}), timeout=5)
    def add(a, b): return 0
except OSError:
    pass
"""


@pytest.fixture
def client(tmp_path):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=tmp_path / "workers",
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_gradebook_equals_the_local_one_though_a_worker_is_killed(course, client, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        course.write(
            "class/caller.py", course.solution + CALLER.format(port=listener.getsockname()[1])
        )
        course.write("class/empty.py", "")
        for number in range(12):
            mistake = ["", "def add(a, b): return 0", "def double(a): return 0"][number % 3]
            course.write(
                f"class/s{number}.py", f"{course.solution}{mistake}\nimport time\ntime.sleep(0.2)"
            )
        course.grade("class", out="local")

        victim = psutil.Process(next(iter(client.cluster.workers.values())).pid)
        run = course.start("class", "--scheduler", client.scheduler.address)
        wait_until(lambda: list(course.root.glob("out/students/s*")) or run.poll() is not None)
        assert run.poll() is None, run.communicate()[0]
        # The workers have their own copy by now.
        (course.root / "solutions").rename(course.root / "moved")
        assert victim.children()
        victim.kill()
        said, _ = run.communicate(timeout=120)
        assert run.returncode == 0, said

        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

    assert [course.grades()[key] for key in ("caller", "s0", "s1", "s2")] == ["3", "3", "2", "1"]
    with Gradebook.open(course.root / "local") as local, Gradebook.open(course.root / "out") as far:
        assert list(far.standings()) == list(local.standings())
        assert far.work("s1") == local.work("s1")
    wait_until(lambda: not list(tmp_path.glob("workers/**/solution.py")))


@pytest.mark.parametrize("scheme", ["tcp", "nonsense"])
def test_a_wrong_address_gets_one_line(course, monkeypatch, scheme):
    course.write("ada.py", course.solution)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "0.1s")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}"
        [line] = course.grade("ada.py", "--scheduler", address, code=2).splitlines()
    assert "Cannot use the scheduler" in line
