"""Start each chapter's kernel as a fork of one process that has done the imports.

A new kernel would spend about three seconds on imports and on loading machine code.
Each chapter still gets a process of its own, in which no other chapter has run.

Jupyter is given a kernel spec that runs `STAND_IN`. That hands its arguments to the
server below, and lives exactly as long as the kernel which the server forks for it.
"""

import gc
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

PRELOADED = (
    "ipykernel.kernelapp",
    "matplotlib.backends.backend_svg",
    "pandas.io.formats.html",
    "smallsample.claims",
    "smallsample.plots.movable",
)
# Jupyter interrupts a kernel before it shuts it down, and that ends this at once.
STAND_IN = r"""
import json, os, select, signal, socket, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
parent, link = os.getppid(), socket.socket(socket.AF_UNIX)
link.connect(sys.argv[1])
link.sendall(json.dumps([os.getcwd(), dict(os.environ), sys.argv[2:]]).encode() + b"\n")
while os.getppid() == parent and not select.select([link], [], [], 1)[0]:
    pass
"""


@contextmanager
def forked_kernels() -> Iterator[None]:
    """Fork the kernels that start in this block."""
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/socket")  # Only its owner can enter there.
        listener.listen()
        argv = [sys.executable, "-ISc", STAND_IN, address, "-f", "{connection_file}"]
        spec = Path(folder, "kernels/python3/kernel.json")
        spec.parent.mkdir(parents=True)
        spec.write_text(json.dumps({"argv": argv, "language": "python"}), "utf-8")
        server = subprocess.Popen(
            [sys.executable, "-m", __name__, str(listener.fileno())],
            cwd=Path(__file__).parents[1],
            pass_fds=[listener.fileno()],
            start_new_session=True,  # Ctrl-C reaches it as the end of its parent.
        )
        listener.close()  # If the server dies, a kernel then fails and does not wait.
        try:
            with patch.dict(os.environ, JUPYTER_PATH=folder):
                yield
        finally:
            server.kill()
            server.wait()


def serve(listener: socket.socket) -> None:
    """Fork a kernel for each stand-in that calls, until the build has ended."""
    parent, is_warm = os.getppid(), False
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    for name in PRELOADED:
        import_module(name)
    compiling = import_module("booktools.compiling")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # No kernel is left as a zombie.
    while os.getppid() == parent:
        if not select.select([listener], [], [], 1)[0]:
            continue
        if not is_warm:  # The first call comes once the machine code is on disk.
            compiling.load_kernels()
            gc.freeze()
            is_warm = True
        with listener.accept()[0] as link:
            if os.fork() == 0:
                listener.close()
                try:
                    run_kernel(link)
                except Exception:
                    traceback.print_exc()
                finally:
                    os._exit(0)


def run_kernel(link: socket.socket) -> None:
    """Become the kernel that Jupyter meant to start, and end if its stand-in does."""
    folder, environment, arguments = json.loads(link.makefile("rb").readline())
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.chdir(folder)
    os.environ.update(environment)

    def end_with_stand_in() -> None:
        link.recv(1)
        os.killpg(0, signal.SIGKILL)  # With any process that the chapter started.

    threading.Thread(target=end_with_stand_in, daemon=True).start()
    # With no parent, it would print advice for a kernel that was started by hand.
    launch = import_module("ipykernel.kernelapp").launch_new_instance
    launch(arguments, parent_handle=os.getppid())


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
