"""Finds or downloads Tesseract's language data. This module does not import Tesseract."""

import os
import shutil
import tempfile
from pathlib import Path

from corpus.resources.cache import DownloadProgress, download_package, ensure_cached
from corpus.resources.records import Resource, folder_digest
from corpus.util.cache import cache_folder

OCR = "ocr"  # stands for this data where a language code is expected: in `corpus models` and in the column `models`
PACKAGE, PLATFORM = "tesseract 5.5.*", "linux-64"  # on conda-forge; the data is the same on every platform
LANGUAGES = {
    "en": "eng", "es": "spa", "it": "ita", "ar": "ara", "ca": "cat", "cs": "ces", "da": "dan", "de": "deu", "el": "ell",
    "fr": "fra", "he": "heb", "hi": "hin", "ja": "jpn", "ko": "kor", "la": "lat", "nl": "nld", "pl": "pol", "pt": "por",
    "ro": "ron", "ru": "rus", "sv": "swe", "tr": "tur", "zh": "chi_sim",
}  # fmt: skip
ORIENTATION = "osd"
NO_OCR_DATA = "no_ocr_data"  # the kind of a warning, or of an error
POOR_OCR = "poor_ocr"  # the kind of the warning about a page that OCR has read badly
ADD_DATA_HINT = "Run `corpus models add ocr`, and then the same command again."
_SYSTEM_FOLDERS = (
    "usr/share/tesseract-ocr/5", "usr/share/tesseract-ocr/4.00", "usr/share/tesseract", "usr/share", "usr/local/share",
    "opt/homebrew/share",
)  # fmt: skip


def find_ocr_data() -> Resource | None:
    """Return the data in TESSDATA_PREFIX if that is set, or else the cached data, or else the system's."""
    if prefix := os.environ.get("TESSDATA_PREFIX"):
        folders = [Path(prefix).expanduser()]
    else:
        folders = [_cached_folder(), *(Path("/", folder, "tessdata") for folder in _SYSTEM_FOLDERS)]
    return next((_to_resource(folder) for folder in folders if any(folder.glob("*.traineddata"))), None)


def needs_ocr_download() -> bool:
    return not _cached_folder().exists() and "TESSDATA_PREFIX" not in os.environ


def add_ocr_data(progress: DownloadProgress) -> Resource:
    """Download the data. Of the package's 340 MB, only LANGUAGES are kept, so that it can be sent to a cluster."""

    def fill(folder: Path) -> None:
        hint = f"Install Tesseract's data with your system's package manager, or copy it to {_cached_folder()}."
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            package = download_package("Tesseract's language data", PACKAGE, PLATFORM, Path(scratch), progress, hint)
            for name in (ORIENTATION, *LANGUAGES.values()):
                shutil.move(package / "share" / "tessdata" / f"{name}.traineddata", folder)

    return _to_resource(ensure_cached(_cached_folder(), fill))


def _cached_folder() -> Path:
    return cache_folder() / "models" / OCR


def _to_resource(folder: Path) -> Resource:
    return Resource("tessdata", "Apache-2.0", folder.absolute(), folder_digest(folder, max_hashed_bytes=0))
