"""The student's own modules, in which a statement that fails also costs only itself."""

from __future__ import annotations  # `compile` hands this on to the student's modules.

import ast
import sys
import tokenize
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.notebook.shell import Shell
from autograder.notebook.statements import parse


def forgive(shell: Shell) -> None:
    """Have `import` and `%run` take the files in this folder one statement at a time."""
    folder, magics = Path.cwd(), shell.magics_manager.magics["line"]
    run_as_usual = magics["run"]

    def execute(path: str, names: dict[str, Any]) -> None:
        with tokenize.open(path) as file:
            source = file.read()
        for node in parse(source, path, main=names["__name__"] == "__main__"):
            try:
                if isinstance(node, SyntaxError):
                    raise node
                exec(compile(ast.Module([node], []), path, "exec"), names)
            except BaseException as error:
                cause = f"{Path(path).name}, line {node.lineno}: {type(error).__name__}: {error}"
                shell.notice = shell.notice or cause

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            execute(self.path, vars(module))

    def finder(path: str) -> FileFinder:
        if not Path(path).absolute().is_relative_to(folder) or not Path(path).is_dir():
            raise ImportError
        return FileFinder(path, (Loader, [".py"]))

    def run(line: str) -> None:
        path = line.strip(" '\"")
        if path.endswith(".py") and Path(path).is_file():
            names = {"__name__": "__main__", "__file__": path}
            execute(path, names)
            shell.user_ns.update(names)
        else:
            run_as_usual(line)

    sys.path_hooks.insert(0, finder)
    magics["run"] = run
