"""Packs folders and bytes into sound wheels."""

import base64
import csv
import hashlib
import io
import stat
import zipfile

TAG = "cp312-cp312-manylinux2014_x86_64"
PURE = "py3-none-any"


def record_hash(data, algorithm="sha256"):
    return (
        f"{algorithm}={base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).decode().rstrip('=')}"
    )


def files_in(site):
    return {
        str(path.relative_to(site)): path.read_bytes() for path in sorted(site.rglob("*")) if path.is_file()
    }


def core_metadata(name, version, more="", metadata_version="2.1"):
    return f"Metadata-Version: {metadata_version}\nName: {name}\nVersion: {version}\n{more}".encode()


def write_wheel(
    folder,
    files,
    tag=TAG,
    *,
    name="demo",
    version="1.0",
    metadata="",
    metadata_version="2.1",
    modes=None,
    algorithm="sha256",
    method=zipfile.ZIP_DEFLATED,
    more_rows=(),
):
    info = f"{name}-{version}.dist-info"
    pythons, abi, platforms = tag.split("-")
    tags = "".join(
        f"Tag: {python}-{abi}-{platform}\n"
        for python in pythons.split(".")
        for platform in platforms.split(".")
    )
    files = files | {
        f"{info}/METADATA": files.get(
            f"{info}/METADATA", core_metadata(name, version, metadata, metadata_version)
        ),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: tests\nRoot-Is-Purelib: false\n{tags}".encode(),
    }
    record = io.StringIO()
    rows = [[member, record_hash(data, algorithm), len(data)] for member, data in files.items()]
    csv.writer(record).writerows([*rows, *more_rows, [f"{info}/RECORD", "", ""]])
    files[f"{info}/RECORD"] = record.getvalue().encode()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in files.items():
            entry = zipfile.ZipInfo(member)
            mode = (modes or {}).get(member, 0o755 if data.startswith(b"\x7fELF") else 0o644)
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, data, method)
    return path


def pack(site, tag=TAG, **options):
    """Pack a folder that stands for site-packages into a wheel beside it."""
    return write_wheel(site.with_name(f"{site.name}-dist"), files_in(site), tag, **options)


def pure_wheel(folder, files=None, **options):
    return write_wheel(folder, files or {"demo/__init__.py": b""}, PURE, **options)


def unpack(wheel, site):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    return site
