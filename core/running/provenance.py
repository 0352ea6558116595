"""What a run's rows depended on, so that `resume` can tell whether any of it has changed."""

import hashlib
import os
import platform
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from assim.core.experiment.base import Experiment
from assim.core.experiment.sources import source_of
from assim.core.history.record import DataFile, Provenance
from assim.core.running.study import Study

CORE = Path(__file__).parent.parent
PACKAGES = ("assim", "numpy", "numba")


def provenance(study: Study) -> Provenance:
    named = {
        str(name): Path(name).expanduser()
        for point in study.points
        for parameter in point.experiment.parameters.values()
        if parameter.file and (value := getattr(point.experiment, parameter.name))
        for name in (value if parameter.many else [value])
    }
    kind = type(study.experiment)
    return Provenance(
        versions={"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
        machine=f"{platform.system()} {platform.machine()}",
        code={"assim's core": _digest(CORE), f"the experiment {kind.name}": _code_of(kind)},
        files={
            name: DataFile(path=str(path.resolve()), sha256=_digest(path))
            for name, path in named.items()
            if path.is_file()
        },
    )


@cache
def build() -> str:
    """This assim, exactly enough that two with the same answer give the same rows."""
    code = hashlib.sha256((_digest(CORE) + _digest(CORE.parent / "plugins")).encode())
    return f"assim {version('assim')} (build {code.hexdigest()[:8]})"


def changed_files(before: Provenance) -> list[str]:
    return [
        f"the file {file.path} " + ("has changed" if Path(file.path).is_file() else "is gone")
        for file in before.files.values()
        if not Path(file.path).is_file() or _digest(Path(file.path)) != file.sha256
    ]


def changed_code(before: Provenance, now: Provenance) -> list[str]:
    changes = [
        f"the code of {part} has changed"
        for part in now.code
        if before.code.get(part) != now.code[part]
    ]
    return changes + [
        f"{name} was {before.versions.get(name)} and is now {now.versions[name]}"
        for name in PACKAGES
        if before.versions.get(name) != now.versions[name]
    ]


def _code_of(kind: type[Experiment]) -> str:
    """A digest of the modules, or whole packages, in which the class and its bases are written."""
    if source := source_of(kind):  # as it was loaded, even if it has been edited since
        return hashlib.sha256(source.code).hexdigest()
    places = set()
    for base in kind.__mro__:
        module = sys.modules.get(base.__module__)
        if (file := getattr(module, "__file__", None)) and CORE not in Path(file).parents:
            alone = getattr(module, "__package__", None) in (None, "", "assim.plugins")
            places.add(Path(file) if alone else Path(file).parent)
    digests = sorted(_digest(place) for place in places if place.exists())
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _digest(place: Path) -> str:
    if place.is_file():
        with place.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    total = hashlib.sha256()
    for folder, folders, files in os.walk(place):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and name[0] != ".")
        for name in sorted(name for name in files if name[0] != "."):
            total.update(_digest(Path(folder, name)).encode())
    return total.hexdigest()
