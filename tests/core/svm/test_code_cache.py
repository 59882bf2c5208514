"""Nobody should ever have to delete a cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orangecontrib.pairsvm import core
from orangecontrib.pairsvm.core.svm import code_cache, jit


def double(number: float) -> float:
    return 2 * number


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    jit.prepare_in_background().join()  # the real entries belong in the real cache
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(jit.Entry, "all", [])


def loads_from_cache():
    """As a new process would."""
    entry = jit.compiled(double, entry=True)
    assert entry(2.5) == 5
    return bool(entry.dispatcher.stats.cache_hits)


def test_code_is_compiled_once():
    assert [loads_from_cache() for _ in range(2)] == [False, True]


def test_by_default_it_is_kept_in_the_users_cache_folder(monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    assert code_cache.root().is_relative_to(code_cache.user_cache_path(appauthor=False))


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc", code_cache.SEAL])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], bytes.swapcase])
def test_a_damaged_cache_is_rebuilt(pattern, damage):
    loads_from_cache()
    (file,) = code_cache.root().rglob(pattern)
    file.write_bytes(damage(file.read_bytes()) + b"?")
    assert [loads_from_cache() for _ in range(2)] == [False, True]


def test_with_nowhere_to_write_it_compiles_in_memory(tmp_path):
    (tmp_path / "cache").write_bytes(b"a file, where the folder should be")
    assert [loads_from_cache() for _ in range(2)] == [False, False]
    assert not list(Path(__file__).parent.rglob("*.nb?"))


def test_old_keys_are_dropped_and_another_installations_are_kept():
    loads_from_cache()
    (current,) = code_cache.root().iterdir()
    old, other, forgotten = (current.with_name(n) for n in (f"{current.name}0", "one", "two"))
    for each in (old, other, forgotten):
        each.mkdir()
    os.utime(forgotten, (0, 0))
    assert loads_from_cache()
    assert set(code_cache.root().iterdir()) == {current, other}


def test_two_processors_that_share_a_home_folder_both_keep_their_code(monkeypatch):
    def on(processor):
        with monkeypatch.context() as patch:
            patch.setattr(code_cache.binding, "get_host_cpu_name", lambda: processor)
            patch.setattr(code_cache, "_key", code_cache._key.__wrapped__)
            return loads_from_cache()

    assert [on(each) for each in ("zen2", "skylake") * 2] == [False, False, True, True]


def test_with_the_compiler_switched_off_one_sentence_says_so():
    code = """
from orangecontrib.pairsvm.core import PerPairSFSClassifier
try:
    PerPairSFSClassifier().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
except RuntimeError as error:
    print(error)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert b"unset NUMBA_DISABLE_JIT" in run.stdout
    assert b"Traceback" not in run.stderr


def test_a_change_in_another_compiled_file_takes_effect(tmp_path):
    copy = shutil.copytree(Path(core.__file__).parent / "svm", tmp_path / "svm")
    code = """
import numpy as np
from svm.sums import kernel_sums
print(-np.log(kernel_sums("laplacian", 1.0, np.float32([[2]]), np.float32([[3]]), np.ones(1))[0]))
"""

    def run():
        return float(subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path))

    assert run() == pytest.approx(1, abs=1e-4)
    source = (copy / "kernels.py").read_text(encoding="utf-8")
    (copy / "kernels.py").write_text(
        source.replace("absolute(first - second)", "absolute(first + second)"), encoding="utf-8"
    )
    assert run() == pytest.approx(5, abs=1e-4)
    assert len(list(code_cache.root().iterdir())) == 1
    assert not list(copy.rglob("*.nb?"))
