"""A wheel of this package, for machines that cannot get it from an index."""

import base64
import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path

import autograder
from autograder.course.files import read_folder, zip_bytes

_FIELDS = "Summary License-Expression License-File Requires-Python Requires-Dist Provides-Extra"
_WHEEL = "Wheel-Version: 1.0\nGenerator: ml-autograder\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def make_wheel() -> tuple[str, bytes]:
    """The wheel's file name and content, the same however this package was installed."""
    installed = metadata.distribution("ml-autograder")
    # The example stays behind: an assignment made by `new` starts with the example's solution.
    files = {
        f"autograder/{name}": content
        for name, content in read_folder(Path(autograder.__file__).parent).items()
        if not name.startswith("example/")
    }
    # pip passes over a wheel whose version is installed already, so other code gets another.
    digest = hashlib.sha256(repr(files).encode()).hexdigest()[:8]
    version = f"{installed.version.partition('+')[0]}+h{digest}"
    headers = ["Metadata-Version: 2.4", "Name: ml-autograder", f"Version: {version}"]
    for field in _FIELDS.split():
        headers += [f"{field}: {value}" for value in installed.metadata.get_all(field) or ()]

    info = f"ml_autograder-{version}.dist-info"
    texts = {name: installed.read_text(name) for name in ("entry_points.txt", "licenses/LICENSE")}
    texts |= {"METADATA": "\n".join(headers) + "\n", "WHEEL": _WHEEL}
    files |= {f"{info}/{name}": text.encode() for name, text in texts.items() if text}
    record = "".join(f"{name},{_hash(content)},{len(content)}\n" for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    return f"ml_autograder-{version}-py3-none-any.whl", zip_bytes(files)


def _hash(content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest())
    return f"sha256={digest.decode().rstrip('=')}"
