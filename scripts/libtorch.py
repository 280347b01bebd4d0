#!/usr/bin/env python3
"""Fetches libtorch into a per-user folder and links it into the checkout as `.libtorch`.

PyTorch's own wheel holds the libraries and headers. Its CPU library links two small CUDA
libraries, which come from NVIDIA's wheels. Where there is an NVIDIA driver, or with --cuda,
the rest of CUDA is added (2 GB more). Wheels are pinned by hash, and downloads resume.
"""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

VERSION = "2.11.0"
# The first driver that runs CUDA 13.
LEAST_DRIVER = 580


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

CUDA_WHEELS = [
    WHEELS["Linux", "x86_64"][0]._replace(libraries=("lib*_cuda.so", "libtorch_nvshmem.so", "libcaffe2_nvrtc.so")),
    Wheel("nvidia-cublas", "ee8722c1f0145ab246bccb9e452153b5e0515fd094c3678df50b2a0888b8b171", ("*.so*",)),
    Wheel("nvidia-cuda-nvrtc", "ad9b6d2ead2435f11cbb6868809d2adeeee302e9bb94bcf0539c7a40d80e8575", ("*.so*",)),
    Wheel("nvidia-cudnn-cu13", "d20e1734305e9d68889a96e3f35094d733ff1f83932ebe462753973e53a572bf", ("*.so*",)),
    Wheel("nvidia-cufft", "6c44f692dce8fd5ffd3e3df134b6cdb9c2f72d99cf40b62c32dde45eea9ddad3", ("*.so*",)),
    Wheel("nvidia-cufile", "08a3ecefae5a01c7f5117351c64f17c7c62efa5fffdbe24fc7d298da19cd0b44", ("*.so*",)),
    Wheel("nvidia-curand", "1aee33a5da6e1db083fe2b90082def8915f30f3248d5896bcec36a579d941bfc", ("*.so*",)),
    Wheel("nvidia-cusparse", "2b3c89c88d01ee0e477cb7f82ef60a11a4bcd57b6b87c33f789350b59759360b", ("*.so*",)),
    Wheel("nvidia-cusparselt-cu13", "25e30a8a7323935d4ad0340b95a0b69926eee755767e8e0b1cf8dd85b197d3fd", ("*.so*",)),
    Wheel("nvidia-nccl-cu13", "e4553a30f34195f3fa1da02a6da3d6337d28f2003943aa0a3d247bbc25fefc42", ("*.so*",)),
    Wheel("nvidia-nvjitlink", "13a74f429e23b921c1109976abefacc69835f2f433ebd323d3946e11d804e47b", ("*.so*",)),
    Wheel("nvidia-nvshmem-cu13", "290f0a2ee94c9f3687a02502f3b9299a9f9fe826e6d0287ee18482e78d495b80", ("*.so*",)),
]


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
            elif any(fnmatch(Path(name).name, pattern) for pattern in wheel.libraries):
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


def has_driver() -> bool:
    if (platform.system(), platform.machine()) not in WHEELS or shutil.which("nvidia-smi") is None:
        return False
    ask = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    version = subprocess.run(ask, capture_output=True, text=True, check=False).stdout.partition(".")[0]
    if version.isdigit() and int(version) < LEAST_DRIVER:
        print(f"NVIDIA's driver is {version}, and CUDA needs {LEAST_DRIVER}: the CPU will be used.", file=sys.stderr)
    return version.isdigit() and int(version) >= LEAST_DRIVER


def add_cuda(folder: Path) -> None:
    """The library that hopscope loads is moved in last, so that it is there only when all that it needs is."""
    partial = folder / "cuda.partial"
    partial.mkdir(exist_ok=True)
    for wheel in CUDA_WHEELS:
        unpack(download(wheel, partial), wheel, partial)
    for library in sorted((partial / "lib").iterdir(), key=lambda path: path.name == "libtorch_cuda.so"):
        library.rename(folder / "lib" / library.name)
    shutil.rmtree(partial)


def main() -> None:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    folder = data / "hopscope-libtorch" / VERSION
    try:
        if not folder.exists():
            install(folder)
        if not (folder / "lib" / "libtorch_cuda.so").exists() and ("--cuda" in sys.argv or has_driver()):
            add_cuda(folder)
    except subprocess.CalledProcessError:
        sys.exit("Could not download libtorch: check the network and run make again; it resumes.")
    except OSError as error:
        sys.exit(f"Could not install libtorch in {folder}: {error}")
    link = Path(__file__).resolve().parent.parent / ".libtorch"
    link.unlink(missing_ok=True)
    link.symlink_to(folder)


if __name__ == "__main__":
    main()
