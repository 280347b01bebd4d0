#!/usr/bin/env python3
"""Fetches libtorch into a per-user folder and links it into the checkout as `.libtorch`.

PyTorch's own wheel holds the libraries and headers. Its CPU library links two small CUDA
libraries, which come from NVIDIA's wheels. Where there is an NVIDIA driver, or with --cuda,
the rest of CUDA is added (2 GB more). Wheels are pinned by hash, and downloads resume.

A libtorch of the user's own, in LIBTORCH or by LIBTORCH_USE_PYTORCH, is checked instead.
With --bundle FOLDER, the libraries that a CPU needs are copied there.
"""

from __future__ import annotations

import hashlib
import importlib.util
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
    ("Darwin", "arm64"): [
        Wheel("torch", "7b6a60d48062809f58595509c524b88e6ddec3ebe25833d6462eeab81e5f2ce4", ("*.dylib",)),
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
            if name.endswith("/"):
                continue
            if name.startswith("torch/include/"):
                target = folder / Path(name).relative_to("torch")
            elif fnmatch(name, "*.dist-info/*") and re.match("LICEN[CS]E|NOTICE", Path(name).name, re.IGNORECASE):
                target = folder / "licenses" / wheel.package / Path(name).name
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
    if shutil.which("curl") is None:
        sys.exit("Fetching libtorch needs curl: install it and run make again.")
    partial = folder.with_name(folder.name + ".partial")
    partial.mkdir(parents=True, exist_ok=True)
    paths = [download(wheel, partial) for wheel in wheels]
    for path, wheel in zip(paths, wheels):
        unpack(path, wheel, partial)
    if platform.system() == "Linux":
        # tch links -ltorch, whose only job in this wheel is to pull in CUDA.
        shim = partial / "lib" / "libtorch.so"
        shim.unlink(missing_ok=True)
        shim.symlink_to("libtorch_cpu.so")
    (partial / "build-version").write_text(VERSION)
    for path in paths:
        path.unlink()
    partial.rename(folder)


def has_driver() -> bool:
    if platform.system() != "Linux" or shutil.which("nvidia-smi") is None:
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


def own_libtorch() -> Path | None:
    if "LIBTORCH_USE_PYTORCH" in os.environ:
        torch = importlib.util.find_spec("torch")
        if torch is None or torch.origin is None:
            sys.exit(f"LIBTORCH_USE_PYTORCH is set, but python3 has no torch: install PyTorch {VERSION}, or unset it.")
        return Path(torch.origin).parent
    return Path(os.environ["LIBTORCH"]) if "LIBTORCH" in os.environ else None


def check(folder: Path, remedy: str) -> None:
    """The compiler would say the same in a page of errors, after some minutes."""
    headers = [folder / "include" / "torch" / place / "version.h" for place in ("headeronly", "csrc/api/include/torch")]
    text = "".join(header.read_text() for header in headers if header.is_file())
    found = ".".join(re.findall(r"#define TORCH_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", text)[:3])
    if not found or not any(folder.glob("lib/libtorch_cpu.*")):
        sys.exit(f"{folder} is no whole libtorch, with lib and include folders: {remedy}.")
    if found.rpartition(".")[0] != VERSION.rpartition(".")[0]:
        sys.exit(f"{folder} is libtorch {found}, and hopscope needs {VERSION}: {remedy}.")


def bundle(folder: Path, target: Path) -> None:
    target.mkdir(parents=True)
    for pattern in (name for wheel in WHEELS[platform.system(), platform.machine()] for name in wheel.libraries):
        for library in (folder / "lib").glob(pattern):
            shutil.copy(library, target)
    if (folder / "licenses").exists():
        shutil.copytree(folder / "licenses", target / "licenses")


def main() -> None:
    if own := own_libtorch():
        if "--bundle" in sys.argv:
            sys.exit("An archive bundles the libtorch that make fetches: unset LIBTORCH and LIBTORCH_USE_PYTORCH.")
        if not own.is_absolute():
            sys.exit(f"LIBTORCH must be a whole path: set it to {own.resolve()}.")
        check(own, f"point LIBTORCH at a libtorch or PyTorch {VERSION} folder, or unset it and make fetches one")
        return
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    folder = data / "hopscope-libtorch" / VERSION
    try:
        if not folder.exists():
            install(folder)
        check(folder, "delete it and run make again")
        if not (folder / "lib" / "libtorch_cuda.so").exists() and ("--cuda" in sys.argv or has_driver()):
            add_cuda(folder)
    except subprocess.CalledProcessError:
        sys.exit("Could not download libtorch: check the network and run make again; it resumes.")
    except OSError as error:
        sys.exit(f"Could not install libtorch in {folder}: {error}")
    link = Path(__file__).resolve().parent.parent / ".libtorch"
    if link.resolve() != folder.resolve():
        link.unlink(missing_ok=True)
        link.symlink_to(folder)
    if "--bundle" in sys.argv:
        bundle(folder, Path(sys.argv[-1]))


if __name__ == "__main__":
    main()
