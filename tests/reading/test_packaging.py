"""What a user installs reads a photo from outside the checkout, on the base dependencies alone.

Those are linked from this environment, so nothing is downloaded. With EDGE_LPR_FULL_INSTALL=1,
pip fetches them as it would for a user.
"""

import os
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.reading.photos import json_lines, save_scene

CHECKOUT = Path(__file__).parents[2]
FULL = bool(os.environ.get("EDGE_LPR_FULL_INSTALL"))
OFFLINE = [] if FULL else ["--no-build-isolation", "--no-deps", "--no-index"]


def call(*arguments, cwd=None):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(arguments, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pip(*arguments):
    call(sys.executable, "-m", "pip", "--disable-pip-version-check", "-q", *arguments)


def link_dependencies(distribution, site):
    for requirement in map(Requirement, distribution.requires or ()):
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        needed = metadata.distribution(requirement.name)
        for top in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(needed.locate_file(top))
        link_dependencies(needed, site)


def install(target, folder):
    """A new environment that holds the target and what it asks for. Gives its `bin`."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/python*/site-packages")
    pip("--python", folder / "bin/python", "install", "--no-compile", *OFFLINE, target)
    if not FULL:
        (installed,) = metadata.distributions(name="edge-lpr", path=[str(site)])
        link_dependencies(installed, site)
    assert not (site / "tensorflow").exists()
    return folder / "bin"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_reads_a_photo(tmp_path, origin):
    if origin == "git" and not (CHECKOUT / ".git").exists():
        pytest.skip("this copy is not a git repository")
    source = f"git+{CHECKOUT.as_uri()}" if origin == "git" else CHECKOUT
    if not (FULL and origin == "git"):  # offline, the build tools are only in this environment
        pip("wheel", "--no-deps", *OFFLINE, "--wheel-dir", tmp_path, source)
        (source,) = tmp_path.glob("edge_lpr-*.whl")
    programs = install(source, tmp_path / "venv")
    (label,) = save_scene(tmp_path / "car.jpg")

    arguments = "read", "car.jpg", "--region", "my", "--format", "json"
    (photo,) = json_lines(call(programs / "edge-lpr", *arguments, cwd=tmp_path))
    assert [plate["text"] for plate in photo["plates"]] == [label.text]

    script = "from edge_lpr.demo import DEMO_CLIP; print(DEMO_CLIP.resolve(strict=True))"
    clip = call(programs / "python", "-c", script, cwd=tmp_path)
    assert clip.startswith(str(tmp_path.resolve()))
