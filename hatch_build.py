"""Compiles the hot loops with Cython. If that fails, the package is installed without them."""

import os
import shutil
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PACKAGES = {"croupier": "sdk", "referee": "."}
"""Each with the folder that holds it."""
_DIRECTIVES = {"language_level": 3, "annotation_typing": False}


class CompileHotLoops(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="croupier-build-"))
        built = self._scratch / "built"
        if version == "editable":
            # An old build would hide the source if this one failed. A league may have it mapped.
            for package, folder in _PACKAGES.items():
                for old in Path(folder, package).rglob(f"_*{EXTENSION_SUFFIXES[0]}"):
                    old.unlink()
        try:
            _compile(built, self._scratch)
        except (Exception, SystemExit) as error:
            print(f"Croupier's hot loops will run as Python: {error}", file=sys.stderr)
            return
        for file in built.rglob("*.so"):
            within = file.relative_to(built)
            if version == "editable":
                shutil.copy(file, Path(_PACKAGES[within.parts[0]], within))
            else:
                build_data["force_include"][str(file)] = str(within)
                build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._scratch)


def sources() -> dict[str, Path]:
    """The module `_name` comes from `_name.pyx`, or else from `name.py` and `_name.pxd`."""
    found = {}
    for package, folder in _PACKAGES.items():
        for file in sorted(Path(folder, package).rglob("_*.p[xy][dx]")):
            module = ".".join(file.relative_to(folder).with_suffix("").parts)
            for source in file.with_name(f"{file.stem[1:]}.py"), file.with_suffix(".pyx"):
                if source.exists():
                    found[module] = source
    return found


def _compile(built: Path, scratch: Path) -> None:
    from Cython.Build import cythonize
    from setuptools import Distribution, Extension

    modules = [
        Extension(name, [str(source)], extra_compile_args=["-O2", "-g0"])
        for name, source in sources().items()
    ]
    modules = cythonize(  # type: ignore[no-untyped-call]
        modules,
        build_dir=str(scratch),
        include_path=list(_PACKAGES.values()),
        compiler_directives=_DIRECTIVES,
        quiet=True,
    )
    command = Distribution({"ext_modules": modules}).get_command_obj("build_ext")
    command.build_lib, command.build_temp = str(built), str(scratch)
    command.parallel = os.cpu_count()
    command.ensure_finalized()
    command.run()
