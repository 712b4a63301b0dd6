"""Where the bundled folders are."""

import zipfile
from pathlib import Path

ARCHIVE = "nnts_course.zip"  # the package with all its data, for a notebook on Colab


def bundled(folder: str) -> Path:
    """The path of a bundled folder: inside the package in a wheel, beside it in a checkout.

    Parameters
    ----------
    folder : {"datasets", "notebooks", "docs"}
        Which one.

    Returns
    -------
    pathlib.Path
        The folder.
    """
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def uploads() -> list[Path]:
    """The archives and wheels of the course in this folder, newest first."""
    whole = filter(zipfile.is_zipfile, Path().glob("nnts_course*"))  # an upload may be cut off
    return sorted(whole, key=lambda path: -path.stat().st_mtime)


def filled(path: Path) -> Path:
    """`path`, a bundled file that is about to be read.

    A self-contained notebook leaves empty the files that its lesson does not use. Such a file is
    filled from the archive or the wheel, once the student has uploaded one.
    """
    if path.stat().st_size:
        return path
    member = path.relative_to(Path(__file__).parent.parent).as_posix()
    for upload in uploads():
        with zipfile.ZipFile(upload) as archive:
            if member in archive.namelist():
                path.write_bytes(archive.read(member))
                return path
    raise FileNotFoundError(
        f"This notebook carries only what its lesson uses, and not {path.name}. Put the file "
        f"{ARCHIVE} from the course's hand-out in this notebook's folder (on Colab: upload it "
        "under Files, at the left), and run this cell again."
    )
