"""Compiles a user's heuristic into a callback, and says in the user's terms what went wrong with it."""

import ast
import math
import sys
import traceback
import warnings
from collections.abc import Mapping
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaWarning
from numba.core.registry import cpu_target

from pandemic import features
from pandemic.engine.position import POSITION
from pandemic.errors import InputError, quote
from pandemic.interface.feature import SEALED_TYPE, Sealed, unsealed
from pandemic.interface.game import State, record_of
from pandemic.kernels.jit import Callback
from pandemic.kernels.native import Array, address, copy_into, record_at, single
from pandemic.user import faults
from pandemic.user.extract import Namespace, find_function
from pandemic.user.faults import ARGUMENTS, FAULT, Arguments, Defaults, Number
from pandemic.user.refusals import line_in, plainly
from pandemic.user.source import Module

_SIGNATURE = numba.float64(SEALED_TYPE, numba.from_dtype(ARGUMENTS))
# As in Python, a wrong index or a division by zero is an error.
_compiled = numba.njit(
    _nrt=True, boundscheck=True, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
)
_heuristic: Any = None  # each copy of `_entry` has its own


def _entry(state: Sealed, arguments: Arguments) -> float:
    try:
        value = _heuristic(state, arguments.values)
    except Exception:
        value = math.nan
    if math.isfinite(value):
        return value
    fault = record_at(arguments.fault, FAULT, 0)
    if not fault.failed:
        fault.failed = True
        copy_into(fault.arguments, arguments)
        copy_into(fault.state, unsealed(state))
    return 0.0


class Compiled:
    def __init__(self, module: Module, function: str, digest: str, defaults: Defaults) -> None:
        self.module, self.function, self.digest, self.defaults = module, function, digest, defaults
        self.line = find_function(module, function).lineno
        self._callback = self._compile()
        self.address = self._callback.address
        self._number = len(faults.explainers)
        faults.explainers.append(self._explain_fault)

    def arguments(self, values: Mapping[str, Number]) -> Array:
        """For games that are played in this thread."""
        arguments = single(ARGUMENTS, number=self._number, fault=address(faults.fault_of_this_thread()))
        for place, (name, default) in enumerate(self.defaults):
            arguments[0]["values"][place] = values.get(name, default)
        return arguments

    def _compile(self) -> Callback:
        name = f"heuristic_{self.digest}"
        namespace = Namespace(self.module, name, _compiled)
        sys.modules[name] = namespace.holder  # Numba looks it up when it loads from the cache
        function = namespace.get(self.function, self.line)
        kinds = [type(default) for _, default in self.defaults]
        passed = "".join(f", {kind.__name__}(values[{place}])" for place, kind in enumerate(kinds))
        spread = eval(
            f"lambda state, values: float(function(state{passed}))", {"function": function, "__name__": name}
        )
        # The cache's folder is named by this package's sources, and the file in it by the function's name.
        entry = FunctionType(_entry.__code__, globals() | {"_heuristic": _compiled(spread)}, name)
        entry.__qualname__ = name
        callback = Callback(entry, _SIGNATURE)
        cpu_target.target_context.refresh()  # Unlike ours, a user's cached code may link to any of Numba's.
        with warnings.catch_warnings(action="ignore", category=NumbaWarning):
            try:
                _ = callback.address
            except InputError:
                raise
            except Exception as error:  # not all that Numba raises is a NumbaError
                raise self._explain_refusal(function, kinds, error) from None
        return callback

    def _explain_refusal(self, function: Any, kinds: list[type], error: Exception) -> InputError:
        try:
            function.compile((SEALED_TYPE, *(numba.typeof(kind()) for kind in kinds)))
        except Exception as own:
            error = own
        else:
            returned = function.nopython_signatures[0].return_type
            if not isinstance(returned, numba.types.Integer | numba.types.Float | numba.types.Boolean):
                return self.module.error(self.line, "a heuristic must return one number, on every path")
        for node in (
            ast.walk(self.module.tree) if isinstance(error, KeyError) else ()
        ):  # a record lacks a field
            if isinstance(node, ast.Attribute) and (node.attr,) == error.args:
                instead = f"{node.attr}(state, ...)" if node.attr in features.__all__ else "the functions"
                problem = f"a compiled state has no attribute {node.attr}; use {instead} of pandemic.features"
                return self.module.error(node.lineno, problem)
        line = line_in(self.module, error) or self.line
        return self.module.error(line, f"cannot compile {self.function}: {plainly(error)}")

    def _explain_fault(self, fault: Array) -> Exception:
        """Runs the heuristic again as Python, where its error has a line."""
        state = State(single(POSITION))
        record_of(state)[0] = fault[0]["state"]
        values = fault[0]["arguments"]["values"]
        passed = [type(default)(values[place]) for place, (_, default) in enumerate(self.defaults)]
        function = Namespace(self.module, "explained", lambda plain: plain).get(self.function, self.line)
        line: int | None = self.line
        try:
            with np.errstate(all="ignore"):
                value = function(state, *passed)
            finite = isinstance(value, Number) and math.isfinite(value)
            problem = (
                "it failed when compiled" if finite else f"it returned {quote(value)}, not a finite number"
            )
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next((frame.lineno for frame in frames[::-1] if frame.filename == self.module.path), line)
            problem = f"{type(error).__name__}: {error}"
        return InputError(f"{self.module.error(line, problem)}\nin this position:\n{state}")


compiled = cache(Compiled)
