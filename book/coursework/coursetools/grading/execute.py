"""nbgrader's execution step, made to outlast a student's code and to keep secrets."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute

from coursetools.authoring.sources import role
from coursetools.feedback import outputs
from coursetools.grading import beside, gaps, sandbox
from coursetools.grading.failures import conceal, error_output
from coursetools.grading.tasks import HiddenTest
from coursetools.grading.watch import Watch

TIMED_OUT, CRASHED = "timed out", "crashed the kernel"
HELPER = Path(__file__).with_name("in_kernel.py").read_text(encoding="utf-8")
SPOILED = {"AttributeError", "NameError", "TypeError"}  # what a reused name raises


class CarefulExecute(Execute):
    """Run the visible cells and then the hidden tests, of which only verdicts remain.

    A cell that kills or jams the kernel fails, and the run starts again without it.
    The notebook's metadata lists the cells that were ``stopped``, and has ``notes``
    on whatever else the marker should know.
    """

    def run(
        self,
        notebook: NotebookNode,
        tests: dict[str, HiddenTest],
        limits: sandbox.Limits,
        student: str,
    ) -> NotebookNode:
        """Return a copy of the notebook, with its outputs."""
        ensure_event_loop(prefer_selector_loop=True)  # ZeroMQ warns of Windows' own.
        self.tests, self.limits, self.timeout = tests, limits, limits.timeout
        self.shutdown_kernel = "immediate"
        self.record_timing = self.store_widget_state = False
        self.stopped: dict[str, str] = {}
        self.results: dict[str, list[NotebookNode]] = {}  # each test's outputs
        self.restored: set[str] = set()
        result = deepcopy(notebook)
        while not self._run_through(result):
            pass
        result.cells = self.visible
        for cell in result.cells:
            if what := self.stopped.get(cell.id):
                cell.outputs = [error_output("Stopped", f"This cell {what}.")]
            elif cell.id in tests:
                lent = self._lent(cell.id, result)
                conceal(cell, tests[cell.id], self.results[cell.id], lent, student)
        # The kernel reported these names, and it has seen the hidden tests.
        code = [*(c.source for c in result.cells), *beside.modules(result).values()]
        restored = self.restored & set(re.findall(r"\w+", "\n".join(code)))
        finished = [cell for cell in result.cells if cell.id not in self.stopped]
        result.metadata["stopped"] = self.stopped
        result.metadata["notes"] = gaps.notes(finished, self.cut_short, restored)
        return result

    def _run_through(self, notebook: NotebookNode) -> bool:
        self.current, self.in_widget = "", False
        self.sizes: Counter[str] = Counter()
        self.cut_short: set[str] = set()
        with sandbox.opened(self.limits) as self.sandbox:
            beside.unpack(notebook, self.sandbox.work)
            try:
                self.preprocess(notebook, {"metadata": {"path": self.sandbox.work}})
            except (DeadKernelError, CellTimeoutError) as error:
                if not self.current:  # No cell is to blame.
                    raise
                what = CRASHED if isinstance(error, DeadKernelError) else TIMED_OUT
                self.stopped[self.current] = self.watch.excess or what
                return False
        return True

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, index: int
    ) -> tuple[NotebookNode, dict]:
        if index == 0:
            self._ask(f"exec({HELPER + 'Helper(shell)'!r}, dict(shell=get_ipython()))")
        if role(cell) == "hidden":
            self._call("mark", cell.id)
        elif cell.cell_type == "code" and cell.id not in self.stopped:
            self.current = cell.id
            self.execute_cell(cell, index, store_history=True)
        if index == len(self.nb.cells) - 1:
            self._run_tests()
        return cell, resources

    def _run_tests(self) -> None:
        """First set aside all that the student will see, where no test can reach it."""
        with self.watch.paused():
            gaps.attach_saved_pictures(self.nb.cells, self.sandbox.work)
        self.visible = deepcopy(self.nb.cells)
        for index, cell in enumerate(self.nb.cells):
            if cell.id in self.tests and cell.id not in {*self.results, *self.stopped}:
                self.current = cell.id
                self.results[cell.id] = self._test(cell, index)

    def _test(self, cell: NotebookNode, index: int) -> list[NotebookNode]:
        """A task passes with the model's earlier functions, or with the student's.

        The model's go first once an earlier task has failed, so that the message
        is about this task's own fault.
        """
        test = self.tests[cell.id]
        models = [("", []), *([(test.model, list(test.earlier))] * bool(test.earlier))]
        if self._failed_tasks().intersection(test.earlier.values()):
            models.reverse()
        first = self._attempt(cell, index, *models[0])
        if gaps.error_name(first) and cell.id not in self.stopped and models[1:]:
            second = self._attempt(cell, index, *models[1])
            return first if gaps.error_name(second) else second
        return first

    def _attempt(
        self, cell: NotebookNode, index: int, model: str, names: list[str]
    ) -> list[NotebookNode]:
        """Run a hidden test. If it fails, try the names as they were before reuse."""
        best: list[NotebookNode] = []
        for place in (None, "end", cell.id):
            restored = self._call("prepare", place, model, names)
            if restored or place is None:
                trial = NotebookNode(cell, source=self.tests[cell.id].source)
                self.execute_cell(trial, index, store_history=False)
                error = gaps.error_name(trial.outputs)
                was_spoiled = gaps.error_name(best) in SPOILED
                says_more = was_spoiled and error != "NotImplementedError"
                if place is None or error is None or says_more:
                    best = deepcopy(trial.outputs)
            self._call("resume")
            if cell.id in self.stopped:
                break
            if not gaps.error_name(best):
                self.restored.update(restored)
                break
        return best

    def _failed_tasks(self) -> set[str]:
        return {
            test.task
            for name, test in self.tests.items()
            if name in self.stopped or gaps.error_name(self.results.get(name, []))
        }

    def _lent(self, name: str, notebook: NotebookNode) -> list[str]:
        """Return the faulty functions that a task names, and was tested without."""
        test, failed = self.tests[name], self._failed_tasks()
        code = " ".join(cell.source for cell in notebook.cells if cell.id == test.task)
        words = set(re.findall(r"\w+", code))
        return [f for f, task in test.earlier.items() if task in failed and f in words]

    def _call(self, method: str, *arguments: Any) -> list[str]:
        shell = "__import__('IPython').get_ipython()"  # A student may reuse the name.
        return self._ask(f"{shell}.grading.{method}(*{arguments!r})")

    def _ask(self, expression: str) -> list[str]:
        """Evaluate an expression in the kernel, and return the words of its value."""
        request = self.kc.execute("", silent=True, user_expressions={"it": expression})
        reply = self.wait_for_reply(request)
        if reply is None:
            raise CellTimeoutError("The kernel does not answer.")
        value = reply["content"].get("user_expressions", {}).get("it", {})
        return re.findall(r"\w+", value.get("data", {}).get("text/plain", ""))

    def on_cell_executed(self, **kwargs: Any) -> None:
        super().on_cell_executed(**kwargs)
        reply = kwargs["execute_reply"]["content"]
        if reply.get("ename") == "CellTimeoutError":
            self.stopped[kwargs["cell"].id] = TIMED_OUT
        if any(item.get("source") == "ask_exit" for item in reply.get("payload", [])):
            raise DeadKernelError("The cell called exit().")

    def process_message(self, msg: dict, *args: Any) -> NotebookNode | None:
        """Put into the cell what a widget would capture, as no page shows a widget."""
        kind = msg["msg_type"]
        if kind.startswith("comm"):
            state = msg["content"].get("data", {}).get("state", {})
            self.in_widget = bool(state.get("msg_id", self.in_widget))
            return None
        if kind == "clear_output" and self.in_widget:
            return None
        return super().process_message(msg, *args)

    def output(self, outs: list, msg: dict, *args: Any) -> NotebookNode | None:
        """Join what is printed, so that a flood crowds out no figure or last line."""
        kind, content = msg["msg_type"], msg["content"]
        if not outs or self.clear_before_next_output:
            self.sizes[self.current] = 0
        elif kind == "stream" and outs[-1].get("name") == content["name"]:
            outs[-1].text = outputs.printed(outs[-1].text + content["text"])
            return None
        if kind == "stream":
            content["text"] = outputs.printed(content["text"])
        size = self.sizes[self.current] + len(str(content))
        is_figure = any(form.startswith("image/") for form in content.get("data", ()))
        too_many = len(outs) >= outputs.MAX_OUTPUTS and not is_figure
        if kind != "error" and (too_many or size > outputs.MAX_MEGABYTES * 10**6):
            self.cut_short.add(self.current)
            return None
        self.sizes[self.current] = size
        return super().output(outs, msg, *args)

    def create_kernel_manager(self) -> Any:
        """Use this Python, whatever other kernels the machine has, in the sandbox."""
        manager = super().create_kernel_manager()
        manager.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        spec, folder = manager.kernel_spec, self.sandbox.folder / "kernel"
        spec.argv = [*self.sandbox.launcher(), sys.executable, *spec.argv[1:]]
        manager.connection_file = str(folder / "connection.json")
        if self.limits.confined:  # No port leads in, and a signal would end bubblewrap.
            manager.transport, manager.ip = "ipc", str(folder / "socket")
            spec.interrupt_mode = "message"
        return manager

    @contextmanager
    def setup_kernel(self, **kwargs: Any) -> Iterator[None]:
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with super().setup_kernel(env=self.sandbox.environment(), **silent, **kwargs):
            pid = self.km.provisioner.pid
            self.watch = Watch(pid, self.sandbox.folder, self.limits.memory)
            self.watch.start()
            try:
                yield
            finally:
                self.watch.end()
