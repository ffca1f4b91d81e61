import re
import runpy
import subprocess
import sys
from pathlib import Path

import playwright
import pytest

BOOTSTRAP = runpy.run_path(str(Path(__file__).parents[1] / "packaging" / "bootstrap.py"))


@pytest.mark.parametrize(
    ("machine", "supported"),
    [
        (((3, 11), "linux", "x86_64", "2.36"), True),
        (((3, 13), "win32", "AMD64", ""), True),
        (((3, 13), "darwin", "arm64", "14.6.1"), True),
        (((3, 14), "win32", "AMD64", ""), False),
        (((3, 13), "darwin", "arm64", "13.7"), False),
        (((3, 13), "darwin", "x86_64", "15.1"), False),
        (((3, 12), "linux", "x86_64", "2.4"), False),
        (((3, 12), "linux", "x86_64", ""), False),
    ],
)
def test_the_set_up_knows_where_the_libraries_have_wheels(machine, supported):
    assert BOOTSTRAP["is_supported"](*machine) == supported


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system packages")
def test_the_set_up_knows_what_the_browsers_driver_loads():
    driver = Path(playwright.__file__).parent / "driver" / "node"
    loaded = set(re.findall(r"(lib\S+) =>", subprocess.check_output(["ldd", driver], text=True)))
    on_every_system = {"libc", "libm", "libdl", "libpthread", "libgcc_s", "libstdc++"}
    others = {name for name in loaded if name.partition(".")[0] not in on_every_system}
    assert loaded
    assert others <= BOOTSTRAP["DRIVER_LIBRARIES"].keys()
