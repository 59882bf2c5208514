"""Pythons to test on: this platform's, Windows' under Wine, and ARM's under qemu.

The last two need Debian and micromamba.
"""

import os
import platform
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from uv import find_uv_bin

PYTHON = "3.12"  # the installers'
SYSTEM_LIBRARIES = Path(__file__).with_name("system-libraries.sh")
_apt = threading.Lock()


def run(*command: Any, **options: Any) -> None:
    """Prints the output in one piece, since two stacks run at a time."""
    done = subprocess.run(
        [str(part) for part in command],
        input=b"",  # under Wine, Python needs pipes for its streams
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **options,
    )
    sys.stdout.buffer.write(done.stdout)
    sys.stdout.flush()
    done.check_returncode()


class Stack:
    """A virtual environment. `tests` are those that a release runs on it."""

    def __init__(self, packages: list[str], tests: str = "tests") -> None:
        self.packages, self.tests = packages, tests

    def prepare(self, home: Path, wheel: Path, work: Path) -> None:
        self.home, self.work, ready = home, work, home / "ready"
        wanted = " ".join(self.packages).encode()
        if not ready.exists() or ready.read_bytes() != wanted:
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(parents=True)
            self._create()
            ready.write_bytes(wanted)
        self._install_wheel(wheel)

    def python(self, *arguments: Any) -> None:
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.home / "compiled")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process would compile Orange
        run(*self._command(), *arguments, cwd=self.work, env=environment | self._environment())

    def _create(self) -> None:
        run(_installers_python(), "-m", "venv", "--without-pip", self.home / "python")
        self._install(*self.packages)

    def _install_wheel(self, wheel: Path) -> None:
        before = self._installed()
        self._install("--reinstall-package", "Orange3-PairSVM", wheel, "pytest", "hypothesis")
        if changed := before - self._installed():
            raise RuntimeError(f"Installing the add-on changed {sorted(changed)}")

    def _installed(self) -> set[str]:
        found = {each.name for each in self.home.glob("python/**/site-packages/*.dist-info")}
        return {name for name in found if not name.startswith("orange3_pairsvm")}

    def _install(self, *packages: Any) -> None:
        run(find_uv_bin(), "pip", "install", "--quiet", *self._target(), *packages)

    def _target(self) -> list[Any]:
        return ["--python", *self._command()]

    def _command(self) -> list[Any]:
        return [self.home / "python" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")]

    def _environment(self) -> dict[str, str]:
        return {}


def _installers_python() -> str:
    """Or this one, on a machine without it."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in [shutil.which(f"python{PYTHON}"), *pyenv.glob(f"versions/{PYTHON}*/bin/python")]:
        if python and not subprocess.run([python, "-V"], capture_output=True).returncode:
            return str(python)
    return sys.executable


class Newest(Stack):
    """The checkout's own environment, which has had its tests. It only exchanges models."""

    def prepare(self, home: Path, wheel: Path, work: Path) -> None:
        self.home, self.work, self.tests = home, work, ""

    def _command(self) -> list[Any]:
        return [sys.executable]

    def _environment(self) -> dict[str, str]:
        return {
            "NUMBA_CACHE_DIR": str(self.home.parents[1] / "build" / "compiled")
        }  # that of the tests


class _Foreign(Stack):
    """Another platform's Python from conda-forge, with that platform's wheels."""

    def _create_python(self, debian: list[str], conda_platform: str, *more: str) -> None:
        if not shutil.which("micromamba") or platform.system() != "Linux":
            raise RuntimeError(f"{conda_platform} is run on Debian, with micromamba on the PATH.")
        with _apt:
            run("sh", SYSTEM_LIBRARIES, sys.executable, *debian)
            where = "-p", self.home / "python", "--platform", conda_platform, "-c", "conda-forge"
            run("micromamba", "create", "-y", "-q", *where, f"python={PYTHON}", *more)
        self._install(*self.packages)

    def _wheels_of(self, uv_platform: str, packages: str) -> list[Any]:
        where = "--python", sys.executable, "--target", self.home / "python" / packages
        return [*where, "--python-platform", uv_platform, "--python-version", PYTHON]


class Wine(_Foreign):
    def _create(self) -> None:
        self._create_python(["wine", "wine64"], "win-64")
        # Wine 8 lacks two calls that Python can do without.
        (self.home / "python/DLLs/_wmi.pyd").unlink()
        start_up = self.home / "python/Lib/site-packages/sitecustomize.py"
        start_up.write_bytes(b"import _winapi; del _winapi.CopyFile2\n")
        run("wine", "winecfg", "-v", "win10", env=os.environ | self._environment())

    def _target(self) -> list[Any]:
        return self._wheels_of("x86_64-pc-windows-msvc", "Lib/site-packages")

    def _command(self) -> list[Any]:
        return ["wine", self.home / "python/python.exe"]

    def _environment(self) -> dict[str, str]:
        python = f"Z:{self.home}/python"
        return {
            "WINEPREFIX": str(self.home / "prefix"),
            "WINEDEBUG": "-all",
            "WINEPATH": f"{python};{python}/Library/bin",
            # Microsoft's C library comes with Python; no debugger waits after a crash.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d",
            "LC_ALL": "C.UTF-8",  # for the names of files; Windows still reads text as cp1252
            "NUMBA_CACHE_DIR": f"Z:{self.home}/compiled",
            # Wine hands on a variable of Qt's only under this prefix.
            "WINEQT_QPA_FONTDIR": "Z:/usr/share/fonts/truetype/dejavu",
        }


class Arm(_Foreign):
    """Too slow for tests: it fits one model, and opens the others'."""

    def __init__(self, packages: list[str]) -> None:
        super().__init__(packages, tests="")

    def _create(self) -> None:
        self._create_python(["qemu-user-static"], "linux-aarch64", "sysroot_linux-aarch64=2.28")

    def _target(self) -> list[Any]:
        excluded = self.home / "excluded.txt"
        excluded.write_bytes(b"openTSNE\n")  # it has no wheel there, and only t-SNE loads it
        wheels = self._wheels_of("aarch64-manylinux_2_28", f"lib/python{PYTHON}/site-packages")
        return [*wheels, "--excludes", excluded]

    def _command(self) -> list[Any]:
        python = self.home / "python"
        libraries = python / "aarch64-conda-linux-gnu/sysroot"
        return [
            "qemu-aarch64-static",
            "-cpu",
            "neoverse-n1",
            "-L",
            libraries,
            python / "bin/python",
        ]

    def _environment(self) -> dict[str, str]:
        return {"OPENBLAS_CORETYPE": "NEOVERSEN1"}
