"""Two savings in the time that numba takes to compile.

numba makes machine code for every function, with a copy of all that it calls. So a
kernel at the end of five calls is optimized six times, which doubles the wait for a
first fit. It also works out the type of each ``a * b`` anew, by trying every meaning of
``*``. It has no option against either, so this replaces some private methods, for our
kernels only. ``tests/core/test_jit.py`` guards them.
"""

from functools import cache
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types.misc import unliteral


class _Unoptimized(JITCodeLibrary):
    """Holds a function's LLVM code for its callers, and makes no machine code of it."""

    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def finalize(self) -> None:
        self.code = self._final_module.clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # So nothing is emitted.
        self._codegen._add_module(self._final_module)
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Return the code with all that it calls, for the kernel at the top."""
        if self._shared_module is None:
            needed, self._final_module = [self], self.code.clone()
            for part in (each for each in needed if isinstance(each, _Unoptimized)):
                needed += dict.fromkeys(
                    x for x in part._linking_libraries if x not in needed
                )
            # Parts go first, since linking drops numba's code if nothing calls it.
            for other in sorted(needed[1:], key=lambda x: not hasattr(x, "code")):
                code = getattr(other, "code", None) or other._get_module_for_linking()
                self._final_module.link_in(code, preserve=True)
        return super()._get_module_for_linking()


_Function: Any = numba.types.Function
_look_up = _Function.get_call_type
_remembered = cache(lambda *call: _look_up(*call, {}))


def _call_type(function: Any, context: Any, types: Any, named: Any) -> Any:
    # Not for others, such as min, whose look-up compiles them with the caller's flags.
    key = function.typing_key
    if getattr(key, "__module__", None) == "_operator" or key in (range, len, abs):
        return _remembered(function, context, tuple(types))
    return _look_up(function, context, types, named)


class KernelCompiler(Compiler):
    """Looks up each operator's type once. numba compiles one function at a time."""

    def compile_extra(self, function: Any) -> Any:
        before, _Function.get_call_type = _Function.get_call_type, _call_type
        try:
            return super().compile_extra(function)
        finally:
            _Function.get_call_type = before


class _PartCompiler(KernelCompiler):
    def define_pipelines(self) -> Any:
        codegen, name = self.state.targetctx.codegen(), self.state.func_id.func_qualname
        self.state.library = _Unoptimized(codegen, name)
        return super().define_pipelines()


def call_as_part(compiled: Any, settings: dict[str, Any]) -> None:
    """Send the calls that come from other kernels to an unoptimized twin."""
    twin = numba.njit(pipeline_class=_PartCompiler, no_cpython_wrapper=True, **settings)
    part = twin(compiled.py_func)
    compiled.get_overload = part.get_overload
    # A constant argument would otherwise get a version of its own.
    compiled.get_call_template = lambda types, named: part.get_call_template(
        tuple(map(unliteral, types)), {k: unliteral(t) for k, t in named.items()}
    )
