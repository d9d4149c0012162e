"""Imports a program from the text that it carries.

Its modules go below a package named by their digest. So an edited file is loaded anew in a notebook, two
versions can meet in one game, and a user's `analysis.py` hides nothing of ours.
"""

import builtins
import os
import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from pandemic.user.source import Program, digest_of, lineage

_finders: dict[str, "_Finder"] = {}


def import_program(program: Program) -> ModuleType:
    """Runs the program's first module, once in each process."""
    main = program.modules[0]
    prefix = f"user_{digest_of(program.digest, main.name, main.file)}"
    if prefix not in _finders:
        _finders[prefix] = _Finder(program, prefix)
        sys.meta_path.insert(0, _finders[prefix])
    for module in program.modules:
        module.show_in_tracebacks()
    return import_module(f"{prefix}.{main.name}")


class _Finder(MetaPathFinder, Loader):
    def __init__(self, program: Program, prefix: str) -> None:
        self.prefix = prefix
        self.modules = {f"{prefix}.{module.name}": module for module in program.modules}
        self.names = {package for name in self.modules for package in lineage(name)}
        # A file called random.py must still be able to import Python's.
        self.tops = {module.name.partition(".")[0] for module in program.modules}
        self.tops -= {*sys.stdlib_module_names, "pandemic"}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.names:
            return None
        module = self.modules.get(name)
        spec = ModuleSpec(name, self, is_package=module is None)
        if module and module.is_package:  # for what does not travel, such as compiled extensions
            spec.submodule_search_locations = [os.path.dirname(module.file)]
        return spec

    def exec_module(self, target: ModuleType) -> None:
        if module := self.modules.get(target.__name__):
            vars(target).update(
                __file__=module.file, __builtins__=vars(builtins) | {"__import__": self._import}
            )
            exec(compile(module.text, module.path, "exec", dont_inherit=True), vars(target))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level or top not in self.tops:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.prefix}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.prefix}.{top}"]
