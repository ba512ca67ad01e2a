"""nbgrader's execution step, made to outlast a student's code and to keep secrets."""

import subprocess
import tempfile
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute

from coursetools.failures import conceal, error_output
from coursetools.sources import role

TIMED_OUT, CRASHED = "timed out", "crashed the kernel"
MAX_OUTPUTS, MAX_CHARACTERS = 100, 10_000  # for a cell, and for one piece of its text


class CarefulExecute(Execute):
    """Run the visible cells, then the hidden tests, then erase the hidden tests.

    A cell that kills or jams the kernel fails, and the run starts again without it.
    The cells that were stopped are listed in the notebook's metadata.
    """

    def preprocess(
        self, nb: NotebookNode, resources: dict, km: Any = None
    ) -> tuple[NotebookNode, dict]:
        self.shutdown_kernel = "immediate"
        self.record_timing = self.store_widget_state = False
        self.stopped: dict[str, str] = {}
        self.finished_tests: set[str] = set()
        in_order = nb.cells
        # Last, so that no visible cell can print what a hidden test passed in.
        nb.cells = sorted(in_order, key=lambda cell: role(cell) == "hidden")
        while not self._run_through(nb):
            pass
        nb.cells = in_order
        for cell in nb.cells:
            if what := self.stopped.get(cell.id):
                cell.outputs = [error_output("Stopped", f"This cell {what}.")]
            if role(cell) == "hidden":
                conceal(cell, self.stopped, resources)
        nb.metadata["stopped"] = self.stopped
        return nb, resources

    def _run_through(self, nb: NotebookNode) -> bool:
        self.current = None
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            try:
                super().preprocess(nb, {"metadata": {"path": scratch}})
            except (DeadKernelError, CellTimeoutError) as error:
                if self.current is None:  # No cell is to blame.
                    raise
                dead = isinstance(error, DeadKernelError)
                self.stopped[self.current] = CRASHED if dead else TIMED_OUT
                return False
        return True

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, index: int
    ) -> tuple[NotebookNode, dict]:
        if cell.id not in self.stopped and cell.id not in self.finished_tests:
            self.current = cell.id
            self.execute_cell(cell, index, store_history=True)
            if role(cell) == "hidden":
                self.finished_tests.add(cell.id)
        return cell, resources

    def on_cell_executed(self, **kwargs: Any) -> None:
        super().on_cell_executed(**kwargs)
        reply = kwargs["execute_reply"]["content"]
        if reply.get("ename") == "CellTimeoutError":
            self.stopped[kwargs["cell"].id] = TIMED_OUT
        if any(item.get("source") == "ask_exit" for item in reply.get("payload", [])):
            raise DeadKernelError("The cell called exit().")

    def output(self, outs: list, msg: dict, *args: Any) -> NotebookNode | None:
        """Drop the flood from a loop that prints."""
        if len(outs) >= MAX_OUTPUTS and msg["msg_type"] != "error":
            return None
        if msg["msg_type"] == "stream":
            msg["content"]["text"] = msg["content"]["text"][:MAX_CHARACTERS]
        return super().output(outs, msg, *args)

    def create_kernel_manager(self) -> Any:
        """Use this Python, whatever other kernels the machine has."""
        manager = super().create_kernel_manager()
        manager.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        return manager

    def setup_kernel(self, **kwargs: Any) -> Any:
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return super().setup_kernel(**silent, **kwargs)
