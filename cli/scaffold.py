"""`assim new`: a working experiment to start from."""

import keyword
import re
import sys
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from assim.cli.console import say
from assim.core.errors import InputError
from assim.core.experiment.registry import installed

TEMPLATES = Path(__file__).with_name("templates")


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The experiment's name.")],
    package: Annotated[
        bool, typer.Option("--package", help="Write an installable package, with a test.")
    ] = False,
) -> None:
    """Write a working experiment of your own to edit: NAME.py, or a package."""
    name = name.removesuffix(".py")
    module = name.replace("-", "_").lower()
    if not re.fullmatch(r"[A-Za-z]([\w-]{0,60}[A-Za-z\d])?", name, re.ASCII):
        raise InputError(
            f'"{name}" cannot name an experiment. '
            "Start with a letter, and use letters, digits, - and _."
        )
    if name in installed().experiments:
        raise InputError(
            f'An installed experiment is already called "{name}". Choose another name.'
        )
    if module in (*sys.stdlib_module_names, "assim", "numpy", "sweep"):
        raise InputError(
            f'"{name}" would hide a module or a name that assim needs. Choose another.'
        )
    title = "".join(word.capitalize() for word in module.split("_"))
    words = {
        "name": name,
        "module": f"assim_{module}",
        "title": f"{title}Study" if keyword.iskeyword(title) else title,
    }

    def filled(*templates: str) -> str:
        texts = ((TEMPLATES / f"{template}.txt").read_text("utf-8") for template in templates)
        return Template("\n\n".join(texts)).substitute(words)

    root = Path(name if package else f"{name}.py")
    if root.exists():
        raise InputError(f"{root} exists already, and is left as it is. Choose another name.")
    files = {root: filled("experiment.py")}
    if package:
        files = {
            root / "pyproject.toml": filled("pyproject.toml"),
            root / "src" / words["module"] / "__init__.py": filled("experiment.py", "hook.py"),
            root / "tests" / f"test_{module}.py": filled("test.py"),
        }
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"{root}: cannot be written ({error.strerror}).") from None
    if package:
        say(
            f"Wrote {root}/. Install it beside assim with: uv pip install -e ./{root}\n"
            f"Then: assim run {name}"
        )
    else:
        say(f"Wrote {root}. Run it with: assim run {root}")
