#!/usr/bin/env python3
"""Fetches libtorch into a per-user folder and links it into the checkout as `.libtorch`.

PyTorch's own wheel holds the libraries and headers. Its CPU library links two small CUDA
libraries, which come from NVIDIA's wheels. Wheels are pinned by hash, and downloads resume.
"""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

VERSION = "2.11.0"


class Wheel(NamedTuple):
    package: str
    sha256: str
    libraries: tuple[str, ...]


WHEELS = {
    ("Linux", "x86_64"): [
        Wheel(
            "torch",
            "7aa2f9bbc6d4595ba72138026b2074be1233186150e9292865e04b7a63b8c67a",
            ("libtorch_cpu.so", "libc10.so", "libgomp.so.1"),
        ),
        Wheel(
            "nvidia-cuda-runtime",
            "7f82250d7782aa23b6cfe765ecc7db554bd3c2870c43f3d1821f1d18aebf0548",
            ("libcudart.so.13",),
        ),
        Wheel(
            "nvidia-cuda-cupti",
            "4eb01c08e859bf924d222250d2e8f8b8ff6d3db4721288cf35d14252a4d933c8",
            ("libcupti.so.13",),
        ),
    ],
}


def package_index() -> str:
    """The index that this user's pip is set up to use."""
    try:
        from pip._internal.commands import create_command
    except ImportError:
        sys.exit("Fetching libtorch needs pip: install python3-pip and run make again.")
    return str(create_command("download").parse_args([])[0].index_url).rstrip("/")


def download(wheel: Wheel, folder: Path) -> Path:
    path = folder / f"{wheel.sha256}.whl"
    if not is_whole(path, wheel):
        page = f"{package_index()}/{wheel.package}/"
        links = subprocess.run(["curl", "-fsSL", page], stdout=subprocess.PIPE, text=True, check=True).stdout
        link = re.search(rf'href="([^"#]+)#sha256={wheel.sha256}"', links)
        if link is None:
            sys.exit(f"{page} does not list the {wheel.package} wheel with SHA-256 {wheel.sha256}.")
        print(f"Fetching {wheel.package}", file=sys.stderr)
        fetch = ["curl", "-fL", "--progress-bar", "--retry", "3", "-o", str(path), urljoin(page, link[1])]
        cannot_resume = 33
        if subprocess.run([*fetch, "--continue-at", "-"], check=False).returncode == cannot_resume:
            subprocess.run(fetch, check=True)
        if not is_whole(path, wheel):
            sys.exit(f"{path} is cut short or damaged: run make again to resume, or delete it to start over.")
    return path


def is_whole(path: Path, wheel: Wheel) -> bool:
    if not path.exists():
        return False
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest() == wheel.sha256


def unpack(path: Path, wheel: Wheel, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.startswith("torch/include/") and not name.endswith("/"):
                target = folder / Path(name).relative_to("torch")
            elif Path(name).name in wheel.libraries:
                target = folder / "lib" / Path(name).name
            else:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(name) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)


def install(folder: Path) -> None:
    wheels = WHEELS.get((platform.system(), platform.machine()))
    if wheels is None:
        sys.exit(f"There is no libtorch download for this platform: set LIBTORCH to a libtorch {VERSION} folder.")
    partial = folder.with_name(folder.name + ".partial")
    partial.mkdir(parents=True, exist_ok=True)
    paths = [download(wheel, partial) for wheel in wheels]
    for path, wheel in zip(paths, wheels):
        unpack(path, wheel, partial)
    # tch links -ltorch, whose only job in the wheel is to pull in CUDA.
    shim = partial / "lib" / "libtorch.so"
    shim.unlink(missing_ok=True)
    shim.symlink_to("libtorch_cpu.so")
    (partial / "build-version").write_text(VERSION)
    for path in paths:
        path.unlink()
    partial.rename(folder)


def main() -> None:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    folder = data / "hopscope-libtorch" / VERSION
    if not folder.exists():
        try:
            install(folder)
        except subprocess.CalledProcessError:
            sys.exit("Could not download libtorch: check the network and run make again; it resumes.")
        except OSError as error:
            sys.exit(f"Could not install libtorch in {folder}: {error}")
    link = Path(__file__).resolve().parent.parent / ".libtorch"
    link.unlink(missing_ok=True)
    link.symlink_to(folder)


if __name__ == "__main__":
    main()
