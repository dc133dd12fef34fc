"""Private Redis servers and an archive for each test, filled by the binary in POOL_BIN."""

import os
import socket
import subprocess
import time
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from redis import Redis

POOL_BIN = os.environ["POOL_BIN"]
# These are below the ports that the system hands out, which a connection could take before the
# server starts, or while it restarts.
PORTS = iter(range(31_000, 31_500))


def free_port():
    for port in PORTS:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise AssertionError("no port is free")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Server:
    def __init__(self, folder, settings):
        self.port = free_port()
        self.folder = folder / str(self.port)
        self.folder.mkdir()
        self.is_sentinel = settings.startswith("sentinel")
        (self.folder / "redis.conf").write_text(f"bind 127.0.0.1\nport {self.port}\n{settings}\n")
        self.redis = Redis("127.0.0.1", self.port, socket_timeout=30)

    def start(self):
        log = self.folder / "redis.log"
        command = ["redis-server", self.folder / "redis.conf"] + ["--sentinel"] * self.is_sentinel
        with log.open("w") as output:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output)
        ready = "+monitor" if self.is_sentinel else "Ready to accept connections"
        wait_for(lambda: ready in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Site:
    def __init__(self, folder):
        self.folder = folder
        # It is about noon there, so no test straddles midnight.
        self.zone = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"
        self.servers = []

    def open(self):
        self.master = self.start_server('save ""\nrepl-diskless-sync-delay 0')
        self.redis = self.master.redis
        self.url = f"redis://127.0.0.1:{self.master.port}"
        self.pool("init", "--job", "verify")

    def start_server(self, settings):
        server = Server(self.folder, settings)
        self.servers.append(server)
        server.start()
        return server

    def add_sentinel(self):
        """Gives the master a replica and a sentinel, and returns those."""
        master = f"127.0.0.1 {self.master.port}"
        replica = self.start_server(f'save ""\nreplicaof {master}')
        wait_for(lambda: replica.redis.info()["master_link_status"] == "up")
        sentinel = self.start_server(
            f"sentinel monitor main {master} 1\nsentinel down-after-milliseconds main 2000"
        )
        wait_for(lambda: "+slave" in (sentinel.folder / "redis.log").read_text())
        return replica, sentinel

    def pool(self, *args):
        places = ["--redis", self.url, "--archive", self.folder / "archive"]
        done = subprocess.run([POOL_BIN, *args, *places], capture_output=True, timeout=60)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def refill(self, size, format_toml='"verify"'):
        job = self.folder / "shop.toml"
        job.write_text(f'format = {format_toml}\ntimezone = "{self.zone}"\nahead = 0\n')
        self.pool("refill", "--job", job, "--size", str(size))


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    try:
        site.open()
        yield site
    finally:
        for server in site.servers:
            server.redis.close()
            server.kill()
