"""A user's agent: a plain Python class with `choose(self, state, rng)`, in a file of their own."""

import ast
import hashlib
import linecache
import random
import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from pandemic.agents.agent import Agent, Player
from pandemic.agents.by_group import Random
from pandemic.errors import InputError, unknown
from pandemic.native import Array
from pandemic.params import Scalar
from pandemic.setting import Setting
from pandemic.state import State
from pandemic.yamlfile import read_text


@dataclass(frozen=True)
class UserAgent(Agent):
    """It carries the file's text, so that it reaches workers that cannot see the file."""

    path: str
    class_name: str
    source: str

    compiled = False

    @classmethod
    def load(cls, name: str, parameters: dict[str, Any], key: str) -> "UserAgent":
        path, _, class_name = name.rpartition(":")
        source = read_text(path)
        try:
            classes = [node.name for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
        except SyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
        if class_name not in classes:
            raise unknown(f"class in {path}", class_name, classes)
        for parameter in parameters:
            raise unknown("key", f"{key}.{parameter}", ())
        return cls(path, class_name, source)

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"{self.path}:{self.class_name}"

    def player(self, setting: Setting) -> Player:
        return _UserPlayer(getattr(self._module(), self.class_name))

    def cheapened(self) -> Agent:
        return Random()

    def parameters(self, prefix: str) -> dict[str, Scalar]:
        return {}

    def identity(self) -> Any:
        return [self.class_name, self._digest()]

    def versions(self) -> dict[str, int]:
        return {}

    def _digest(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()

    def _module(self) -> ModuleType:
        name = f"user_agent_{self._digest()[:16]}"
        if name not in sys.modules:
            linecache.cache[self.path] = (len(self.source), None, self.source.splitlines(True), self.path)
            sys.modules[name] = module = ModuleType(name)
            try:
                exec(compile(self.source, self.path, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


class _UserPlayer:
    def __init__(self, cls: type) -> None:
        self.cls = cls

    def start(self, stream: int) -> None:
        self.instance, self.rng = self.cls(), random.Random(stream)

    def choose(self, state: State, note: Array) -> int | str:
        return self.instance.choose(state, self.rng)
