"""Starts Equidag (`python run.py`) or its tests (`python run.py test`), in an environment of its own.

It needs only Python 3.11 or later. Other arguments go to the `equidag` command, or after `test` to pytest.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HOME = Path(__file__).resolve().parent
ENVIRONMENT = HOME / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Installs the libraries, unless these same ones are already there."""
    wanted = hashlib.sha256((HOME / "pyproject.toml").read_bytes() + bytes(HOME)).hexdigest()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing the libraries into .venv. This takes a few minutes, once.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=HOME):
        sys.exit("The installation failed, for the reason above. Check the connection and run this again.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before anything has checked
        sys.exit("Equidag needs Python 3.11 or later: https://www.python.org/downloads/")
    if arguments[:1] != ["test"]:
        install("")
        return subprocess.call([PYTHON, "-m", "equidag.cli", *arguments])
    install("[test]")
    if not shutil.which("chromium"):
        subprocess.call([PYTHON, "-m", "playwright", "install", "chromium"])
    return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=HOME)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
