"""C++."""

from referee.bots.languages.language import Language
from referee.bots.languages.native import MAIN_FUNCTION, native_recipe, native_runtime

CPP: Language = Language(
    name="C++",
    suffixes=(".cpp", ".cc", ".cxx"),
    commands=r"[cg]\+\+",
    main=MAIN_FUNCTION,
    project_files=("CMakeLists.txt",),
    recipe=lambda files, main: native_recipe(CPP, files, main, ["c++", "-std=c++20"]),
    runtime=lambda: native_runtime("c++", "g++ or clang"),
)
