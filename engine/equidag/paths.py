"""Where the app's files are: inside the package when it is installed, at the top of a checkout otherwise."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
APP_HOME = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parents[1]
ASSETS = APP_HOME / "assets"
