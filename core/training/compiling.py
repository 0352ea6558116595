"""How the kernel is compiled, and where the machine code is kept."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
import platformdirs
from llvmlite import binding
from numba.core import config, event

from assim.core.training.lanes import ShortLoops

P = ParamSpec("P")
R = TypeVar("R")
HERE = Path(__file__).parent


def inner(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a part of the kernel. It allocates nothing, so it need count no references."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(
        Callable[P, R],
        numba.njit(error_model="numpy", pipeline_class=ShortLoops, forceinline=True, **options)(
            function
        ),
    )


def entry(function: Callable[P, R]) -> Callable[P, R]:
    """Compile the kernel's entry point, and keep it on disk if there is anywhere to write."""
    folder = _cache_folder()
    settings: Any = config
    usual, settings.CACHE_DIR = settings.CACHE_DIR, str(folder or "")
    try:
        compiler = numba.njit(
            error_model="numpy", pipeline_class=ShortLoops, nogil=True, cache=folder is not None
        )
        return cast(Callable[P, R], compiler(function))
    finally:
        settings.CACHE_DIR = usual


def _cache_folder() -> Path | None:
    # numba notices a change to the entry point's own file only, and processes that store
    # different code in one folder at once can swap it. So each build has a folder to itself.
    build = hashlib.sha256(f"{numba.__version__} {binding.get_host_cpu_name()}".encode())
    build.update(binding.get_host_cpu_features().flatten().encode())
    for name in ("compiling", "kernel", "lanes", "layout", "step"):
        build.update((HERE / f"{name}.py").read_bytes())
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    usual = [HERE / "__pycache__", platformdirs.user_cache_path("assim")]
    for base in [Path(chosen), *usual] if chosen else usual:
        folder = base / f"kernel-{build.hexdigest()[:16]}"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


@contextmanager
def announcing(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if numba has to compile, as opposed to loading stored code."""
    said = False

    class Listener(event.Listener):
        def on_start(self, event: Any) -> None:
            nonlocal said
            if not said:
                said = True
                announce()

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
