import platformdirs

from assim.core.training import compiling


def test_compiled_code_goes_to_the_users_cache_when_the_package_is_read_only(tmp_path, monkeypatch):
    package = tmp_path / "package"
    package.mkdir()
    for source in compiling.HERE.glob("*.py"):
        (package / source.name).write_bytes(source.read_bytes())
    (package / "__pycache__").touch()  # not a folder, so not even root can write in it
    monkeypatch.setattr(compiling, "HERE", package)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    first = compiling._cache_folder()
    assert first.parent == tmp_path / "cache"

    (package / "step.py").write_text("# changed")
    assert compiling._cache_folder() != first

    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: package / "__pycache__")
    assert compiling._cache_folder() is None


def test_compiling_is_announced_once_and_only_when_it_happens():
    import numba

    said, double = [], numba.njit(lambda x: 2 * x)
    for _ in range(2):
        with compiling.announcing(lambda: said.append("compiling")):
            assert double(2) == 4
    assert said == ["compiling"]
