"""A digest of everything but the submission that a result depends on."""

import hashlib
import sys
from pathlib import Path

from autograder.sandbox.policy import PACKAGE, Policy, import_paths

_LITTER = {"__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".DS_Store"}


def fingerprint(policy: Policy, *sources: Path) -> str:
    """Covers these files and folders, this package, Python and every installed version."""
    installed = [info.name for entry in import_paths() for info in Path(entry).glob("*.dist-info")]
    digest = hashlib.sha256(repr((sys.version, policy.trusted, sorted(installed))).encode())
    for source in *sources, PACKAGE:
        for path in [source, *sorted(source.rglob("*"))]:
            if _LITTER.isdisjoint(path.parts) and path.is_file():
                content = path.read_bytes()
                digest.update(f"{path.relative_to(source)}:{len(content)}:".encode() + content)
    return digest.hexdigest()
