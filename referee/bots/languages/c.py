"""C."""

from referee.bots.languages.language import Language
from referee.bots.languages.native import MAIN_FUNCTION, native_recipe, native_runtime

C: Language = Language(
    name="C",
    suffixes=(".c",),
    commands="g?cc",
    main=MAIN_FUNCTION,
    project_files=("CMakeLists.txt",),
    recipe=lambda files, main: native_recipe(C, files, main, ["cc", "-std=gnu17"]),
    runtime=lambda: native_runtime("cc", "gcc or clang"),
)
