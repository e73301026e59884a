"""A PEP 517 backend that needs nothing fetched. Its archives depend only on the names and bytes of the files.

Nix's sandbox has no Python, so tools/release/wheel.ts writes the same wheel there. A test compares every byte.
"""

import base64
import gzip
import hashlib
import io
import tarfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
STEM = f"{PROJECT['name'].replace('-', '_')}-{PROJECT['version']}"

METADATA = f"""Metadata-Version: 2.4
Name: {PROJECT["name"]}
Version: {PROJECT["version"]}
Summary: {PROJECT["description"]}
Requires-Python: {PROJECT["requires-python"]}
License-Expression: {PROJECT["license"]}
License-File: LICENSE
""".encode()
WHEEL = b"Wheel-Version: 1.0\nGenerator: poly\nRoot-Is-Purelib: true\nTag: py3-none-any\n"

UNIX, PLAIN_FILE = 3, 0o100644


def _sources(folder: Path) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.suffix == ".py" or path.name == "py.typed")
    return dict(sorted((path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths))


def _record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def _write_wheel(folder: str, sources: dict[str, bytes]) -> str:
    info = f"{STEM}.dist-info"
    files = {
        **sources,
        f"{info}/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{info}/METADATA": METADATA,
        f"{info}/WHEEL": WHEEL,
    }
    record = "".join(_record_line(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel = f"{STEM}-py3-none-any.whl"
    # Not compressed, since each build of zlib may choose other bytes.
    with zipfile.ZipFile(Path(folder, wheel), "w", zipfile.ZIP_STORED) as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = UNIX, PLAIN_FILE << 16
            archive.writestr(entry, data)
    return wheel


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    return _write_wheel(wheel_directory, _sources(ROOT / "src"))


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    return _write_wheel(wheel_directory, {f"{STEM}.pth": f"{ROOT / 'src'}\n".encode()})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = {
        "PKG-INFO": METADATA,
        **{name: (ROOT / name).read_bytes() for name in ("LICENSE", "pyproject.toml")},
        **{f"{top}/{name}": data for top in ("backend", "src") for name, data in _sources(ROOT / top).items()},
    }
    sdist = f"{STEM}.tar.gz"
    with (
        gzip.GzipFile(Path(sdist_directory, sdist), "wb", mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as archive,
    ):
        for name, data in files.items():
            entry = tarfile.TarInfo(f"{STEM}/{name}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return sdist
