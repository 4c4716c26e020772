"""Describes the Python that runs it. Other interpreters run it as a script, so it stands alone."""

import json
import sys
import sysconfig
from pathlib import Path


def describe() -> str:
    bare = {"base": "/", "platbase": "/"}
    packages = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    return json.dumps(
        {
            "executable": sys.executable,
            "binary": str(Path(getattr(sys, "_base_executable", sys.executable)).resolve()),
            "prefix": sys.base_prefix,
            "version": sys.version,
            "abi": sysconfig.get_config_var("SOABI") or "",
            "layout": sysconfig.get_path("purelib", "posix_prefix", bare).lstrip("/"),
            "packages": [path for path in packages if Path(path).is_dir()],
        }
    )


if __name__ == "__main__":
    print(describe())
