"""What the fixtures that start real server programs have in common."""

import os
import shutil
import socket
import tempfile
import time
from pathlib import Path

import pytest


def require_program(name):
    """The program's path. Without it, or without root, skip; or fail if services are required."""
    path = shutil.which(name, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/local/sbin")
    if not path or os.geteuid() != 0:
        skip_or_fail(f"{name} starts only for root" if path else f"{name} is not installed")
    return path


def skip_or_fail(reason):
    """Skip a test for what this machine lacks, or fail it if everything is required, as in CI."""
    if os.environ.get("PBEM_REQUIRE_SERVICES") == "1":
        pytest.fail(f"{reason}, and PBEM_REQUIRE_SERVICES is set")
    pytest.skip(reason)


def memory_folder():
    """Where files cost nothing to sync, or None. A container's is often small or runs nothing."""
    folder = "/dev/shm"
    if not os.access(folder, os.W_OK):
        return None
    disk = os.statvfs(folder)
    usable = disk.f_bavail * disk.f_frsize > 6 * 2**30 and not disk.f_flag & os.ST_NOEXEC
    return folder if usable else None


def open_folder(name):
    """A new folder with a short path, which the program's own users can enter, unlike tmp_path."""
    folder = Path(tempfile.mkdtemp(prefix=f"pbem-{name}-", dir=memory_folder() or "/tmp"))
    folder.chmod(0o755)
    return folder


def free_port():
    """A port that no bind to port 0 will be given for a minute, since it is left in TIME_WAIT."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        with socket.create_connection(address) as client:
            server.accept()[0].close()
            client.recv(1)
    return address[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, timeout=20, explain=lambda: ""):
    end = time.monotonic() + timeout
    while not (found := condition()):
        assert time.monotonic() < end, f"gave up after {timeout} s\n{explain()}"
        time.sleep(0.02)
    return found
