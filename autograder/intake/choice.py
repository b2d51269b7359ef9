"""Which of a student's notebooks and scripts is the answer, and which are its helpers."""

from __future__ import annotations

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.metadata import packages_distributions

from autograder.intake.definitions import imports, progress
from autograder.intake.document import Document
from autograder.intake.written import find_answers
from autograder.records import Outline

_SUPERSEDED = re.compile(r"(?<![a-z])(old|backup|bak|draft|template|starter|blank)", re.IGNORECASE)
_installed = cache(packages_distributions)


class Candidates:
    """The documents of one submission. Their names are unique."""

    def __init__(self, documents: Sequence[Document], outline: Outline) -> None:
        self._documents = {document.name: document for document in documents}
        self._outline = outline
        self._modules: dict[str, list[str]] = defaultdict(list)  # By each way to import them.
        for name in self._documents:
            parts = re.sub(r"(/__init__)?\.(py|ipynb)$", "", name).split("/")
            for start in range(len(parts) if len(documents) > 1 else 0):
                self._modules[".".join(parts[start:])].append(name)
        self._imports = {
            name: imports(document.code) if self._modules else {}
            for name, document in self._documents.items()
        }
        self._imported = {name: self._resolve(name) for name in self._documents}

    def ranked(self) -> list[Document]:
        """The most work first; among equals, the likeliest to be the final version."""
        documents = list(self._documents.values())
        if len(documents) > 1:
            done = {each.name: progress(each.code, self._outline) for each in documents}
            documents.sort(key=lambda document: self._merit(document, done), reverse=True)
        return documents

    def helpers(self, document: Document) -> list[Document]:
        """The student's own files that a document imports or runs, directly or not."""
        found = [document.name]
        for importer in found:
            found += [name for name in self._imported[importer] if name not in found]
        return [self._documents[name] for name in found[1:]]

    def import_path(self, helper: Document) -> str:
        """Where a helper must lie, from the notebook, to be found with no change to `sys.path`."""
        packages = {module.partition(".")[0] for each in self._imports.values() for module in each}
        *folders, file = helper.name.split("/")
        start = next((at for at, name in enumerate(folders) if name in packages), len(folders))
        return "/".join([*folders[start:], file])

    def _resolve(self, importer: str) -> list[str]:
        """For each module that a document imports, the nearest file of that name."""
        found = []
        for module, names in self._imports[importer].items():
            if module.partition(".")[0] not in sys.stdlib_module_names:
                for dotted in module, *(f"{module}.{name}" for name in sorted(names)):
                    found += self._nearest(dotted, importer, may_be_run="*" in names)
        return list(dict.fromkeys(found))

    def _nearest(self, module: str, importer: str, *, may_be_run: bool) -> list[str]:
        beside = posixpath.join(posixpath.dirname(importer), module.replace(".", "/"))
        code = self._documents[importer].code

        def distance(name: str) -> tuple[object, ...]:
            folder = posixpath.basename(posixpath.dirname(name))
            shared = posixpath.commonpath([name, importer])
            doubts = not name.startswith(beside), name.endswith(".ipynb"), folder not in code
            return *doubts, -len(shared), name.count("/"), name

        files = [
            name
            for name in self._modules.get(module, ())
            if name.endswith(".py") or (may_be_run and name != importer)
            # Last week's `numpy.py`, in another folder, is not what `import numpy` finds.
            if name.startswith(beside) or module.partition(".")[0] not in _installed()
        ]
        return sorted(files, key=distance)[:1]

    def _merit(self, document: Document, done: dict[str, dict[str, int]]) -> tuple[object, ...]:
        name = document.name
        written = dict(done[name])
        taken = set().union(*self._imports[name].values())
        for helper in self.helpers(document):
            for defined, bodies in done[helper.name].items():
                if taken & {defined, "*"}:
                    written[defined] = max(written.get(defined, 0), bodies)
        return (
            sum(map(bool, written.values())),
            sum(written.values()),
            # With no names to look for, as in an Otter bundle, scripts are a notebook's helpers.
            len(written) if self._outline.names else (document.is_notebook, len(document.code)),
            not _SUPERSEDED.search(name),
            document.is_notebook,
            len(find_answers(document.cells, self._outline)),
            -name.count("/"),
            "final" in name.lower(),
            [int(number) for number in re.findall(r"[0-9]+", name)],
            name,
        )
