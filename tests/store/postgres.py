"""A real, private PostgreSQL server on loopback, run as an ordinary user."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


def programs():
    """The folder of PostgreSQL's server programs, or None if it is not installed."""
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb") if os.name == "posix" else ()
    found = shutil.which("initdb") or max(debian, default=None)
    return found and Path(found).resolve().parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def pooled(server):
    """The address of a PgBouncer before the server, which lends one session to every client."""
    port = free_port()
    (server.folder / "users").write_text(f'"cutline" "{server.password}"\n')
    (server.folder / "pool.ini").write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={server.port}\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_file = users\n"
        "auth_type = scram-sha-256\npool_mode = transaction\ndefault_pool_size = 1\n"
    )
    options = {"cwd": server.folder, "user": server.user, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(["pgbouncer", "pool.ini"], **options) as pool:
        try:
            next(line for line in pool.stderr if "process up" in line)
            yield server.address.replace(f":{server.port}/", f":{port}/")
        finally:
            pool.kill()


class Server:
    def __init__(self):
        self.password = os.urandom(12).hex()
        self.folder = Path(tempfile.mkdtemp(prefix="cutline-postgres-"))
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        (self.folder / "password").write_text(self.password)
        if self.user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        options = "-D data -U cutline -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        self._run("initdb", *options.split())
        self.port = free_port()  # At the last moment, before anything else takes it.
        with (self.folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                "unix_socket_directories = ''\n"
            )
        self.start()

    @property
    def address(self):
        return f"postgresql://cutline:{self.password}@127.0.0.1:{self.port}/postgres"

    def start(self):
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "start")

    def stop(self):
        """Stop as a crash would: with no checkpoint, and without waiting for clients."""
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        subprocess.run(
            [programs() / program, *arguments],
            cwd=self.folder,
            user=self.user,
            check=True,
            stdout=subprocess.DEVNULL,
        )
