"""Makes one kernel serve both a compiled heuristic and Python code that holds a `State`."""

from collections.abc import Mapping
from inspect import signature
from numbers import Integral
from typing import Any, cast

import numba
import numpy as np
from numba.core.errors import TypingError

from pandemic.engine.state import STATE
from pandemic.jit import Function, _Kernel
from pandemic.native import record
from pandemic.state import State

# What a compiled heuristic gets. `state.cured` must be an error there, not a private mask.
SEALED = record(_packed=STATE)
SEALED_TYPE = numba.from_dtype(SEALED)

NUMBERS = 'cities, colours and roles are numbers here, such as city_named("Paris"), BLUE and MEDIC'


def feature(function: Function) -> Function:
    return cast(Function, _Feature(function, forceinline=True))


class _Feature(_Kernel):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        given = self._bind(arguments, keywords, TypeError)
        values = {name: _sealed(value) for name, value in given.items()}
        for name, value in values.items():
            if not isinstance(value, np.void if name == "state" else Integral):
                raise TypeError(self._wants(name))
        return super().__call__(**values)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        for name, kind in self._bind(arguments, keywords, TypingError).items():
            if not (kind == SEALED_TYPE if name == "state" else isinstance(kind, numba.types.Integer)):
                raise TypingError(self._wants(name))
        return super().get_call_template(arguments, keywords)

    def _bind(self, arguments: Any, keywords: Any, error: type[Exception]) -> Mapping[str, Any]:
        try:
            return signature(self.py_func).bind(*arguments, **keywords).arguments
        except TypeError as cause:
            raise error(f"{self._usage()}: {cause}") from None

    def _usage(self) -> str:
        return f"{self.__name__}({', '.join(signature(self.py_func).parameters)})"

    def _wants(self, name: str) -> str:
        return f"{self._usage()} takes " + (
            "the state first" if name == "state" else f"a whole number as {name}; {NUMBERS}"
        )


def _sealed(value: Any) -> Any:
    return value._packed.view(SEALED)[0] if isinstance(value, State) else value
