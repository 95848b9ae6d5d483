"""A real PostgreSQL on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg

from support.parts import ROOT
from woodshed.store.database import Store


def programs():
    """The folder that has `initdb`, or None."""
    on_path = shutil.which("initdb")
    found = [
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
        *ROOT.glob(".tools/postgresql/bin/initdb"),
        *([Path(on_path).resolve()] if on_path else []),
    ]
    return found[0].parent if found else None


class Server:
    def __init__(self, durable=False):
        self._folder = Path(tempfile.mkdtemp(prefix="woodshed-postgresql-", dir="/tmp"))
        self._as = {"cwd": self._folder, "env": {"LANG": "C.UTF-8"}}
        self._password = secrets.token_hex(8)
        self._durable = durable
        (self._folder / "password").write_text(self._password)
        if os.getuid() == 0:  # It refuses to run as root.
            self._as |= {"user": "nobody", "extra_groups": []}
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "nobody")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]

    def __enter__(self):
        options = "-D data -U team -E UTF8 -A password --pwfile=password --no-sync".split()
        subprocess.run(
            [programs() / "initdb", *options], check=True, capture_output=True, **self._as
        )
        self.start()
        self._execute("CREATE DATABASE migrated")
        Store(self._folder / "local", self._url("migrated")).close()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", ""]
        options += [] if self._durable else ["-F"]
        self._process = subprocess.Popen(
            [programs() / "postgres", *options], stderr=subprocess.DEVNULL, **self._as
        )
        while self._process.poll() is None:
            try:
                return self._execute("SELECT 1")
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(f"PostgreSQL exited with {self._process.returncode}")

    def crash(self):
        """Stops it with no checkpoint, so that the next start must replay its log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def new_database(self, migrated=True):
        name = f"team_{secrets.token_hex(4)}"
        self._execute(f"CREATE DATABASE {name}" + " TEMPLATE migrated" * migrated)
        return self._url(name)

    def _url(self, name):
        return f"postgresql://team:{self._password}@127.0.0.1:{self._port}/{name}"

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)
