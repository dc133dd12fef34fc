"""A private redis-server and archive for each test, filled by the binary in POOL_BIN."""

import os
import socket
import subprocess
import time
from datetime import UTC, datetime

import pytest
from redis import Redis

POOL_BIN = os.environ["POOL_BIN"]


class Site:
    def __init__(self, folder):
        self.folder = folder
        # It is about noon there, so no test straddles midnight.
        self.zone = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.redis = Redis("127.0.0.1", self.port, socket_timeout=30)

    def start(self):
        log = self.folder / "redis.log"
        with log.open("w") as output:
            flags = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
            self.server = subprocess.Popen(["redis-server", *flags], cwd=self.folder, stdout=output)
        deadline = time.monotonic() + 30
        while "Ready to accept connections" not in log.read_text():
            assert self.server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.01)

    def kill(self):
        self.server.kill()
        self.server.wait()

    def pool(self, *args):
        places = ["--redis", f"redis://127.0.0.1:{self.port}", "--archive", self.folder / "archive"]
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
        site.start()
        site.pool("init", "--job", "verify")
        yield site
    finally:
        site.redis.close()
        site.kill()
