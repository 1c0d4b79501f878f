"""Pack what a release stored, for later releases to open."""

import tarfile
from pathlib import Path


def pack(folder, names, target):
    """Write the named entries of `folder` to a new archive. One that exists is never replaced."""
    target.parent.mkdir(exist_ok=True)
    with tarfile.open(target, "x:xz") as archive:
        for name in names:
            archive.add(folder / name, name, filter=_without_logs)


def _without_logs(member):
    """The store's own logs describe the machine, and it opens without them."""
    member.uname = member.gname = ""
    return None if Path(member.name).name.startswith(("LOG", "writer.")) else member
