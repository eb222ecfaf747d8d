"""Compiles every module that imports `cython`. All other settings are in pyproject.toml."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CORES = os.cpu_count() or 1
# Contracted multiply-adds round differently from Kaldi. Dropping traps changes no result,
# and lets the compiler vectorise comparisons.
FLAGS = ["-std=c++17", "-O3", "-g0", "-ffp-contract=off", "-fno-trapping-math"]
# GCC 12 drops a rounding to float32 when it pairs two of them in one vector instruction.
FLAGS.append("-fno-tree-slp-vectorize")
# A slow build for scripts/fuzz.py, which stops at any access outside an array.
SANITIZE = ["-fsanitize=address"] if os.environ.get("KALDI_PY_SANITIZE") else []
if SANITIZE:
    FLAGS += [*SANITIZE, "-D_GLIBCXX_ASSERTIONS", "-D_GLIBCXX_SANITIZE_VECTOR", "-O1", "-g1"]
# See native/simd.pxd. Only glibc's loader can choose among a function's builds.
CAN_CLONE = platform.machine() == "x86_64" and platform.libc_ver()[0] == "glibc"
WIDE_LOOP = '__attribute__((target_clones("avx2", "default"))) void' if CAN_CLONE else "void"
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
}

extensions = [
    Extension(
        ".".join(path.with_suffix("").parts),
        [str(path)],
        language="c++",
        define_macros=[("KALDI_PY_WIDE_LOOP", WIDE_LOOP)] if "wide_loop" in source else [],
        extra_compile_args=FLAGS,
        extra_link_args=SANITIZE,
    )
    for path in sorted(Path("kaldi_py").rglob("*.py"))
    if "import cython" in (source := path.read_text(encoding="utf-8")).splitlines()
]

if __name__ == "__main__":
    setup(
        ext_modules=cythonize(
            extensions, build_dir="build/cython", compiler_directives=DIRECTIVES, nthreads=CORES
        ),
        options={"build_ext": {"parallel": CORES}},
    )
