"""Functions that only compiled code calls.

Numba would optimise each one together with all that it calls, and turn it into machine code that
nothing runs. That takes half of the time of a compilation. Here a helper stays as LLVM's input
until it is linked into a kernel.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from numba import extending, types
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.core.typing import templates

from continuum_validation.simulation.structs import Struct

Function = TypeVar("Function", bound=Callable[..., Any])


class _Unoptimised(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _translated(function: Callable[..., Any], arguments: tuple[Any, ...], inline: bool) -> Any:
    flags, target = compiler.Flags(), cpu_target.target_context
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline, flags.error_model = inline, "numpy"
    library = _Unoptimised(target.codegen(), function.__name__)
    typing = cpu_target.typing_context
    return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library)


def helper(
    *, inline: bool = False, unless: type[Struct] | None = None
) -> Callable[[Function], Function]:
    """Return a decorator for a helper.

    Where its first argument is exactly the struct `unless`, the call compiles to the number 0.
    """

    def absent(arguments: tuple[Any, ...]) -> bool:
        return unless is not None and arguments[0] == unless.numba_type

    def register(function: Function) -> Function:
        class Typing(templates.AbstractTemplate):  # type: ignore[misc]
            key = function

            def generic(self, given: Any, keywords: Any) -> Any:
                arguments = tuple(map(types.unliteral, given))
                if absent(arguments):
                    return types.int64(*arguments)
                return _translated(function, arguments, inline).signature

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if absent(signature.args):
                return context.get_constant(types.int64, 0)
            code = _translated(function, signature.args, inline)
            context.add_linking_libs([code.library])
            return context.call_internal(builder, code.fndesc, signature, values)

        templates.infer_global(function, types.Function(Typing))
        extending.lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return register
