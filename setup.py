"""Builds the extension modules. Everything else is in pyproject.toml."""

import os
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

# No -march: each kernel names its own instruction set. No -ffast-math: it drops NaN checks.
FLAGS = ["-O3", "-g0", "-fno-wrapv", "-fno-signed-zeros", "-fno-math-errno"]
USER_FLAGS = os.environ.get("W2V_CFLAGS", "").split()  # Unlike CFLAGS, these come last and win.
CHECKED = bool(os.environ.get("W2V_BOUNDSCHECK"))

# Cython's own support code. A copy in each module would make the build three times as long.
SHARED = Extension(
    "w2vcli._native.support", ["w2vcli/_native/support.c"], extra_compile_args=FLAGS + USER_FLAGS
)
C_SOURCES = {
    "kernel": ["csrc/kernel/dispatch.c", *sorted(glob("csrc/blocks/*.c") + glob("csrc/tiles/*.c"))],
    "words": ["csrc/text/scanner.c", "csrc/text/word_table.c"],
    "rows": ["csrc/text/decimal.c"],
    "edge_lines": ["csrc/text/decimal.c"],
}
# These are the only headers that the other modules include.
INTERFACES = ["csrc/blocks/blocks.h", "csrc/tiles/tiles.h", "csrc/reproducible/turns.h"]
INTERFACES += ["csrc/text/ascii.h"]


def extension(path: str) -> Extension:
    name = os.path.basename(path).removesuffix(".pyx")
    # Only the kernels may use fused multiply-adds. Every ARM CPU has them, and baseline x86-64 does
    # not, so in any other module they would make a reproducible run differ between the two.
    contraction = "-ffp-contract=fast" if name == "kernel" else "-ffp-contract=off"
    headers = sorted(glob("csrc/*/*.h")) if name in C_SOURCES else INTERFACES
    return Extension(
        path.removesuffix(".pyx").replace("/", "."),
        [path, *C_SOURCES.get(name, [])],
        include_dirs=["csrc"],
        depends=["setup.py", *headers],
        extra_compile_args=[*FLAGS, contraction, *USER_FLAGS],
        libraries=["m"],
    )


setup(
    ext_modules=cythonize(
        [SHARED, *map(extension, sorted(glob("w2vcli/_native/*/*.pyx")))],
        shared_utility_qualified_name=SHARED.name,
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "autotestdict": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
