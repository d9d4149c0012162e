"""Takes a heuristic out of its file, with the functions and constants that it uses, and runs nothing else.

So a heuristic depends on the file's text alone, which names its cells and its compiled code. The rest of the
file may import or do whatever it likes.
"""

import __future__

import ast
import builtins
import copy
import dis
import math
from collections.abc import Callable, Iterator
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from pandemic import features
from pandemic.errors import InputError, quote, unknown
from pandemic.interface.feature import NUMBERS
from pandemic.user.reductions import lift_reductions
from pandemic.user.source import Module

_LIBRARIES = ("math", "numpy", "pandemic.features")
# What a constant's value may call. None of these reads a file, a clock or a random number.
_PURE = [
    *(abs, bool, float, int, len, list, max, min, range, round, sorted, sum, tuple),
    *(np.arange, np.array, np.asarray, np.exp, np.full, np.linspace, np.log, np.ones, np.sqrt, np.zeros),
    *filter(callable, vars(math).values()),
    features.city_named,
]
_IMPURE = {"random", "print", "input", "open"}
_COMPILERS = ("jit", "njit")


class Namespace:
    """The globals of a heuristic. `wrap` is applied to each of the user's functions."""

    def __init__(self, module: Module, name: str, wrap: Callable[[Any], Any]) -> None:
        self.module, self.wrap = module, wrap
        self.holder = ModuleType(name)
        self.values = vars(self.holder)
        self._entered: set[str] = set()

    def get(self, name: str, line: int) -> Any:
        """Defines a name that is used on this line, and all that its definition uses."""
        if name not in self._entered:
            self._entered.add(name)
            self._define(name, line)
        return self.values.get(name, vars(builtins).get(name))

    def evaluate(self, node: ast.expr) -> Any:
        """The value of a constant or of a default."""
        code = self._compile(ast.Expression(node), "eval")
        for part in ast.walk(node):
            if isinstance(part, ast.Lambda) or (isinstance(part, ast.Call) and not self._is_pure(part)):
                raise self.module.error(
                    part.lineno,
                    "a heuristic's constants must be written out: numbers, arithmetic, tuples or arrays",
                )
        self._define_globals_of(code)
        try:
            return _compilable(eval(code, self.values))
        except Exception as error:
            raise self.module.error(node.lineno, str(error)) from None

    def _is_pure(self, call: ast.Call) -> bool:
        first, *attributes = ast.unparse(call.func).split(".")
        if not first.isidentifier() or any(keyword.arg == "key" for keyword in call.keywords):
            return False
        function = self.get(first, call.lineno)
        for attribute in attributes:
            function = getattr(function, attribute, None)
        return any(function is pure for pure in _PURE)

    def _define(self, name: str, line: int) -> None:
        statements = [statement for statement in self.module.tree.body if name in _bound_by(statement)]
        if not statements:
            if name in _IMPURE:
                raise self.module.error(
                    line, f"a compiled heuristic cannot use {name}; try it from Python instead"
                )
            if name not in vars(builtins):
                raise self.module.error(line, self._undefined(name))
            return
        statement = statements[-1]
        if isinstance(statement, ast.FunctionDef):
            self._define_function(statement)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            self.values[name] = self._imported(statement, name, line)
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value and len(statements) == 1:
            self._define_constant(name, statement, statement.value)
        elif isinstance(statement, ast.ClassDef):
            raise self.module.error(line, f"a compiled heuristic cannot use a class, such as {name}")
        else:
            raise self.module.error(
                statement.lineno, f"a heuristic uses {name}, so set it once, with a plain `=`"
            )

    def _undefined(self, name: str) -> str:
        if name in features.__all__:
            return f"{name} is not imported; add `from pandemic.features import {name}`"
        return str(unknown("name", name, [*features.__all__, *_bound_by(self.module.tree)]))

    def _define_function(self, original: ast.FunctionDef) -> None:
        node = copy.deepcopy(original)
        self._check(node)
        arguments = node.args
        if None in arguments.kw_defaults:
            raise self.module.error(node.lineno, "give each keyword-only parameter a default")
        defaults = tuple(map(self.evaluate, filter(None, [*arguments.defaults, *arguments.kw_defaults])))
        # Numba has no keyword-only parameters.
        plain = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
        node.args, node.decorator_list = (
            ast.arguments([], plain, arguments.vararg, [], [], arguments.kwarg, []),
            [],
        )
        nodes = [node, *lift_reductions(node, set(_bound_by(self.module.tree)))]
        exec(self._compile(ast.Module([*nodes], []), "exec"), self.values)
        functions = {one.name: self.values[one.name] for one in nodes}
        functions[node.name].__defaults__ = defaults or None
        self.values |= {name: self.wrap(function) for name, function in functions.items()}
        self._entered |= functions.keys()
        for function in functions.values():
            self._define_globals_of(function.__code__)

    def _check(self, function: ast.FunctionDef) -> None:
        """Refuses what would compile into something that the user did not mean."""
        for decorator in function.decorator_list:
            if not ast.unparse(decorator).partition("(")[0].endswith(_COMPILERS):
                raise self.module.error(
                    decorator.lineno, "a heuristic is compiled as it is; remove the decorator"
                )
        for part in ast.walk(function):
            if isinstance(part, ast.Global | ast.Import | ast.ImportFrom):
                raise self.module.error(part.lineno, "a compiled function cannot import, or change a global")
            if isinstance(part, ast.Attribute) and part.attr == "random":
                raise self.module.error(
                    part.lineno, "a heuristic must depend on the state alone, not on chance"
                )
            if isinstance(part, ast.Call) and ast.unparse(part.func).endswith("city_named"):
                self.evaluate(part)
            for side in (part.left, *part.comparators) if isinstance(part, ast.Compare) else ():
                words = side.elts if isinstance(side, ast.Tuple | ast.List) else [side]
                if any(isinstance(word, ast.Constant) and isinstance(word.value, str) for word in words):
                    raise self.module.error(side.lineno, f"this never equals a text: {NUMBERS}")

    def _define_constant(self, name: str, statement: ast.Assign | ast.AnnAssign, node: ast.expr) -> None:
        target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        if (
            isinstance(target, ast.Tuple)
            and isinstance(node, ast.Tuple)
            and len(target.elts) == len(node.elts)
        ):
            target, node = next(
                (pair for pair in zip(target.elts, node.elts, strict=True) if ast.unparse(pair[0]) == name),
                (target, node),
            )
        if not isinstance(target, ast.Name):
            raise self.module.error(
                statement.lineno, f"a heuristic uses {name}, so set it on a line of its own"
            )
        self.values[name] = self.evaluate(node)
        if isinstance(self.values[name], dict | set):
            raise self.module.error(
                statement.lineno, f"a heuristic uses {name}, so make it a tuple or a list"
            )
        for later in self.module.tree.body if isinstance(self.values[name], np.ndarray) else ():
            if later is not statement and _may_change(later, name):
                raise self.module.error(
                    later.lineno, f"a heuristic uses {name}, so write its final value in one go"
                )

    def _imported(self, statement: ast.Import | ast.ImportFrom, name: str, line: int) -> Any:
        alias = next((alias for alias in statement.names if _alias_name(alias) == name), ast.alias(name))
        is_from = isinstance(statement, ast.ImportFrom)
        path = f"{self.module.absolute(statement)}.{alias.name}" if is_from else alias.name  # type: ignore[arg-type]
        library, _, member = path.rpartition(".")
        if path in _LIBRARIES:
            return import_module(path if is_from or alias.asname else name)
        if path == "pandemic":
            return import_module(path)
        if library not in _LIBRARIES or member in _IMPURE:
            raise self.module.error(
                line,
                f"{name} is {path}, but a heuristic may use only its own file, pandemic.features, math "
                "and numpy; an agent may use any library",
            )
        known = features.__all__ if library == features.__name__ else dir(import_module(library))
        if member not in known:
            raise self.module.error(statement.lineno, str(unknown(f"name in {library}", member, known)))
        return getattr(import_module(library), member)

    def _define_globals_of(self, code: CodeType) -> None:
        for instruction in dis.get_instructions(code):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                line = instruction.positions and instruction.positions.lineno
                if not _is_stored(code, instruction.argval):
                    self.get(instruction.argval, line or code.co_firstlineno)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._define_globals_of(constant)

    def _compile(self, tree: ast.Module | ast.Expression, mode: str) -> CodeType:
        flags = __future__.annotations.compiler_flag
        return compile(ast.fix_missing_locations(tree), self.module.path, mode, flags, dont_inherit=True)


def find_function(module: Module, name: str) -> ast.FunctionDef:
    functions = {node.name: node for node in module.tree.body if isinstance(node, ast.FunctionDef)}
    if name in functions:
        return functions[name]
    if any(isinstance(node, ast.ClassDef) and node.name == name for node in module.tree.body):
        raise InputError(
            f"{quote(name)} in {module.path} is a class, but a heuristic is a function; is it an agent?"
        )
    raise unknown(f"function in {module.path}", name, functions)


def _is_stored(code: CodeType, name: str) -> bool:
    return any(step.opname == "STORE_NAME" and step.argval == name for step in dis.get_instructions(code))


def _alias_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _bound_by(node: ast.AST) -> Iterator[str]:
    """The globals that a statement at the top of a file sets when the file is imported."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        yield from {features.__name__: features.__all__, "math": dir(math)}.get(node.module or "", ())
    elif isinstance(node, ast.alias):
        yield _alias_name(node)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.comprehension) and not (
        isinstance(node, ast.stmt) and _is_main_guard(node)
    ):
        for child in ast.iter_child_nodes(node):
            yield from _bound_by(child)


def _may_change(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef) or _is_main_guard(statement):
        return False
    if isinstance(statement, ast.Assign) and all(
        isinstance(target, ast.Name) for target in statement.targets
    ):
        return False
    return any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(statement))


def _compilable(value: Any) -> Any:
    """Numba can index an array, or a tuple of one type, but not a global list or `(0, 0.5)`."""
    if isinstance(value, list | range):
        return np.array(value)
    if isinstance(value, tuple) and {type(item) for item in value} == {int, float}:
        return tuple(map(float, value))
    return value
