"""Runs `w2v` as a fork of a process that has done the imports, which cost more than most runs.

The fork has its own pipes, folder, environment and exit status, as a new process would."""

import importlib
import json
import os
import pkgutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from signal import alarm

SECONDS = 240


def run(arguments, stdin):
    (fed, feed), (out, printed), (err, said) = os.pipe(), os.pipe(), os.pipe()
    request = json.dumps([arguments, os.getcwd(), dict(os.environ)]).encode()
    socket.send_fds(_server(), [request], [fed, printed, said])
    for theirs in (fed, printed, said):
        os.close(theirs)
    with ThreadPoolExecutor() as pool, open(out, "rb") as stdout, open(err, "rb") as stderr:
        outputs = pool.submit(stdout.read), pool.submit(stderr.read)
        with suppress(BrokenPipeError), open(feed, "wb") as pipe:
            pipe.write(stdin)
        status = int(_server().recv(16))
        return subprocess.CompletedProcess(arguments, status, *(o.result() for o in outputs))


@cache
def _server():
    ours, theirs = socket.socketpair()
    with theirs:
        subprocess.Popen(
            [sys.executable, "-m", "tests.warm", str(theirs.fileno())],
            cwd=Path(__file__).parent.parent,
            pass_fds=[theirs.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    return ours


def _serve(connection):
    """Returns in each fork, set up as the request says. The server ends when the tests do."""
    for package in map(importlib.import_module, ("w2vcli.cli", "w2vcli.api")):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    while True:
        request, streams, *_ = socket.recv_fds(connection, 1 << 20, 3)
        if not request:
            sys.exit()
        fork = os.fork()
        for number, stream in enumerate(streams):
            if not fork:
                os.dup2(stream, number)
            os.close(stream)
        if not fork:
            sys.argv[1:], folder, environment = json.loads(request)
            os.chdir(folder)
            sys.path[0] = folder  # as `python -m` has it
            os.environ.clear()
            os.environ.update(environment)
            alarm(SECONDS)
            return
        connection.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))


if __name__ == "__main__":
    with socket.socket(fileno=int(sys.argv[1])) as connection:
        _serve(connection)
    importlib.import_module("w2vcli.__main__")
