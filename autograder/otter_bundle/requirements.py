"""Whether this environment has the packages that a bundle asks for."""

import re
from collections.abc import Collection, Iterator
from importlib import metadata
from importlib.util import find_spec

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.course.requirements import require_installed
from autograder.errors import UsageError

# What Otter adds to run itself, Jupyter and its PDF export, in this or an earlier version.
_TOOLING = re.compile(
    r"python|pip|setuptools|wheel|otter-grader|ipykernel|notebook|jupyter(lab)?(-.*)?"
    r"|nb(convert|format|-conda-kernels)|dill|gspread|pypdf2?|pdfkit|pandoc|playwright"
)
_COME_WITH_OTTER = "dill gspread ipykernel ipylab ipywidgets nbconvert pypdf requests".split()
_NAMES_ON_PYPI = {
    "matplotlib-base": "matplotlib",
    "python-graphviz": "graphviz",
    "pytorch": "torch",
    "pytorch-cpu": "torch",
    "seaborn-base": "seaborn",
    "sklearn": "scikit-learn",
}
_CONDA_SPEC = re.compile(r"(?:.*::)?([\w.-]+)\s*([<>!=~]*)\s*([^=\s]*)")


def check_requirements(files: dict[str, bytes], without: Collection[str]) -> list[str]:
    """Raise with the install command if a package is absent. Returns the lesser doubts."""
    waived = {canonicalize_name(name) for name in without}
    missing, doubts = [], []
    for line in dict.fromkeys(_lines(files)):
        try:
            wanted = Requirement(line)
        except InvalidRequirement:
            doubts.append(f"The bundle asks for `{line}`. See for yourself that it is installed.")
            continue
        name = canonicalize_name(wanted.name)
        elsewhere = wanted.marker and not wanted.marker.evaluate()
        if elsewhere or name in waived or _TOOLING.fullmatch(name):
            continue
        wanted.name = _NAMES_ON_PYPI.get(name, wanted.name)
        try:
            version = metadata.version(wanted.name)
        except metadata.PackageNotFoundError:
            missing.append(str(wanted))
            continue
        if not wanted.specifier.contains(version, prereleases=True):
            doubts.append(f"The bundle asks for {wanted}, and is graded with {version}.")
    require_installed(missing)
    return doubts


def otter_would_have(modules: Collection[str]) -> list[str]:
    """Those that are absent here, and that no bundle lists because they come with Otter."""
    return [name for name in _COME_WITH_OTTER if name in modules and not find_spec(name)]


def _lines(files: dict[str, bytes]) -> Iterator[str]:
    """Each requirement, as pip would write it."""
    import yaml

    lines = files.get("requirements.txt", b"").decode("utf-8-sig", "replace").splitlines()
    try:
        environment = yaml.safe_load(files.get("environment.yml", b"")) or {}
        for entry in environment.get("dependencies") or []:
            lines += (entry.get("pip") or []) if isinstance(entry, dict) else [_from_conda(entry)]
        bare = [re.sub(r"(^|\s)(#|--).*", "", line).strip() for line in lines]
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise UsageError(f"environment.yml is not a conda environment: {cause}.") from None
    return filter(None, bare)


def _from_conda(spec: str) -> str:
    found = _CONDA_SPEC.match(spec)
    if not found or found[2] not in ("", "=", "=="):
        return spec.rpartition("::")[2]
    name, _, version = found.groups()
    return f"{name}=={version.rstrip('.*')}.*" if version.strip("*") else name
