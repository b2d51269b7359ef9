"""An `autograder.zip`: its settings, tests and support files."""

from __future__ import annotations

import json
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from autograder.course.settings import Limits
from autograder.course.toml import read_toml
from autograder.errors import UsageError
from autograder.otter_bundle.questions import Question, read_question
from autograder.otter_bundle.requirements import check_requirements

MAX_MB = 2048
_Amount = Annotated[float, Meta(ge=0, le=1e9)]
# These shape Otter's console or its container, or apply only together with a refused setting.
# `zips` needs nothing, as every submission may be a zip.
_WITHOUT_EFFECT = """autograder_dir channel_priority_strict filtering log_level logo miniconda_path
    otter_run pagebreaks pdf_via_html print_score print_summary serialized_variables
    submit_blank_pdf_on_export_failure use_submission_pdf warn_missing_pdf zips""".split()


class Config(Struct, frozen=True):
    """The settings of `otter_config.json` that are honoured."""

    assignment_name: str | None = None
    points_possible: _Amount | None = None
    score_threshold: _Amount | None = None
    seed: Annotated[int, Meta(ge=0, lt=2**32)] | None = None
    seed_variable: str | None = None
    show_hidden: bool = False
    show_all_public: bool = False
    show_stdout: bool = False
    force_public_test_summary: bool = True


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """What staff may say in a TOML file named after the zip."""

    without: tuple[str, ...] = ()  # Settings and packages to do without.
    limits: Limits = Limits()


class Bundle(Struct, frozen=True, kw_only=True):
    """All that grading needs of the zip."""

    config: Config
    limits: Limits
    questions: dict[str, Question]  # By their file's stem, in the order that Otter runs them.
    support: dict[str, bytes]
    doubts: list[str]  # For staff, about the installed packages.


def read_bundle(path: Path) -> Bundle:
    """Read and vet the zip, and the options beside it."""
    beside = path.with_suffix(".toml")
    options = read_toml(beside, Options) if beside.exists() else Options()
    try:
        files = _unzip(path)
        config = _read_config(files.get("otter_config.json", b"{}"), options, beside.name)
        return Bundle(
            config=config,
            limits=options.limits,
            doubts=check_requirements(files, options.without),
            questions=_read_questions(files),
            support=_inside("files/", files),
        )
    except UsageError as error:
        raise UsageError(f"{path.name}: {error}") from None


def _unzip(path: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if sum(member.file_size for member in members) > MAX_MB << 20:
                raise UsageError(f"it holds more than the limit of {MAX_MB} MB.")
            files = {_safe(member.filename): archive.read(member) for member in members}
    except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise UsageError(f"it cannot be read as a zip ({error}).") from None
    # Whoever edits a bundle is likely to zip its folder, rather than what is in it.
    landmarks = (
        re.fullmatch(r"(|[^/]+/)(otter_config\.json|tests/[^./][^/]*)", name) for name in files
    )
    return _inside(min((found[1] for found in landmarks if found), key=len, default=""), files)


def _safe(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts:
        raise UsageError(f"its member {name} points outside it.")
    return str(path)


def _inside(folder: str, files: dict[str, bytes]) -> dict[str, bytes]:
    return {name[len(folder) :]: data for name, data in files.items() if name.startswith(folder)}


def _read_config(content: bytes, options: Options, options_file: str) -> Config:
    try:
        given = msgspec.convert(json.loads(content), dict[str, Any])
        given = {key: value for key, value in given.items() if value is not None}
        config = msgspec.convert(given, Config)
    except (ValueError, msgspec.ValidationError) as error:
        raise UsageError(f"otter_config.json cannot be read: {error}.") from None
    if (language := given.pop("lang", "python")) != "python":
        raise UsageError(f"`lang` is {language}, and only Python can be graded.")
    if "autograder.gradescope" in str(given.get("plugins")):
        raise UsageError("it was built for Gradescope. Give `grade` the assignment's name instead.")
    accepted = {*Config.__struct_fields__, *_WITHOUT_EFFECT, *options.without}
    if refused := [key for key, value in given.items() if value and key not in accepted]:
        raise UsageError(
            f"these settings cannot be honoured: {', '.join(refused)}. To grade without them, put "
            f"`without = {json.dumps([*options.without, *refused])}` in {options_file} beside it."
        )
    return config


def _read_questions(files: dict[str, bytes]) -> dict[str, Question]:
    questions: dict[str, Question] = {}
    stems: dict[str, str] = {}
    support = _inside("files/", files)
    for name in sorted(files):
        if (found := re.fullmatch(r"tests/([^./][^/]*)\.py", name)) and found[1] != "__init__":
            question = questions[found[1]] = read_question(name, files[name], support)
            if (first := stems.setdefault(question.name, found[1])) != found[1]:
                raise UsageError(
                    f"tests/{first}.py and {name} are both named `{question.name}`, so Otter "
                    "would drop one of them. Rename one."
                )
    if not questions:
        raise UsageError("it has no tests/*.py, so it is not an Otter bundle for Python.")
    return questions
