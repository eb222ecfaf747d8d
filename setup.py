"""Compiles every module that imports `cython`. All other settings are in pyproject.toml."""

import gc
import os
import platform
from contextlib import suppress
from itertools import count
from pathlib import Path
from subprocess import CalledProcessError

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CORES = os.cpu_count() or 1
# Contracted multiply-adds round differently from Kaldi. Dropping traps changes no result,
# and lets the compiler vectorise comparisons.
FLAGS = ["-std=c++17", "-O3", "-g0", "-w", "-pipe", "-ffp-contract=off", "-fno-trapping-math"]
# GCC 12 drops a rounding to float32 when it pairs two of them in one vector instruction.
FLAGS.append("-fno-tree-slp-vectorize")
# A slow build for scripts/fuzz.py, which stops at any access outside an array.
SANITIZE = ["-fsanitize=address"] if os.environ.get("KALDI_PY_SANITIZE") else []
if SANITIZE:
    FLAGS += [*SANITIZE, "-D_GLIBCXX_ASSERTIONS", "-D_GLIBCXX_SANITIZE_VECTOR", "-O1", "-g1"]
# See native/simd.pxd. Only glibc's loader can choose among a function's builds.
CAN_CLONE = platform.machine() == "x86_64" and platform.libc_ver()[0] == "glibc"
WIDE_LOOP = '__attribute__((target_clones("avx2", "default"))) void' if CAN_CLONE else "void"
FLAGS += [f"-DKALDI_PY_WIDE_LOOP={WIDE_LOOP}", "-DPY_SSIZE_T_CLEAN="]
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
}
COMMON_HEADERS = "Python.h algorithm atomic cmath ios stdexcept typeinfo vector".split()


def show(progress: str) -> None:
    """Write to the terminal itself, since pip keeps a build's output from it."""
    with suppress(OSError), open("/dev/tty", "w") as terminal:
        terminal.write(f"\r\033[K{progress}")


class BuildKernels(build_ext):
    def precompile_headers(self) -> list[str]:
        """Parse the common headers once, and return the flags that use the result."""
        header = Path(self.build_temp, "common.h")
        if os.path.exists(f"{header}.gch"):
            return ["-include", str(header)]
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS))
        command = getattr(self.compiler, "compiler_so_cxx", self.compiler.compiler_so)
        includes = [f"-I{folder}" for folder in self.compiler.include_dirs]
        try:
            self.compiler.call(
                [*command, *includes, *FLAGS, "-xc++-header", str(header), f"-o{header}.gch"]
            )
        except CalledProcessError:  # As in a build for two architectures at once.
            return []
        return ["-include", str(header)]

    def build_extensions(self) -> None:
        show(f"kaldi_py: translating {len(self.extensions)} modules to C++")
        gc.disable()  # Cython makes millions of objects and frees few.
        translated = cythonize(
            self.extensions,
            build_dir="build/cython",
            compiler_directives=DIRECTIVES,
            nthreads=CORES,
        )
        sources = {extension.name: extension.sources for extension in translated}
        flags = FLAGS + self.precompile_headers()
        for extension in self.extensions:
            extension.sources, extension.extra_compile_args = sources[extension.name], flags
        self.parallel, self.finished = CORES, count(1)
        super().build_extensions()
        show("")

    def build_extension(self, extension: Extension) -> None:
        super().build_extension(extension)
        show(f"kaldi_py: compiled {next(self.finished)} of {len(self.extensions)} modules")


extensions = [
    Extension(
        ".".join(path.with_suffix("").parts), [str(path)], language="c++", extra_link_args=SANITIZE
    )
    for path in sorted(Path("kaldi_py").rglob("*.py"))
    if "import cython" in path.read_text(encoding="utf-8").splitlines()
]

if __name__ == "__main__":
    setup(ext_modules=extensions, cmdclass={"build_ext": BuildKernels})
