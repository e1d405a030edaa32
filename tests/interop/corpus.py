"""Megabytes of text to count: real text from Debian's packages, and seeded random text."""

import gettext
import random
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path

from places import WORK

CHARACTERS = 3_000_000  # at most, of each text
RUNS = 500_000


def unpacked(package: str) -> Path:
    """A Debian package's files, which are not installed."""
    root = WORK / "packages" / package
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as folder:
            Path(folder).chmod(0o777)  # apt run by root downloads as another user
            subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
            (archive,) = Path(folder).glob("*.deb")
            subprocess.run(["dpkg-deb", "-x", archive, "files"], cwd=folder, check=True)
            Path(folder, "files").rename(root)
    return root


def quotations(package: str) -> str:
    indexes = sorted(unpacked(package).rglob("*.dat"))
    return "".join(index.with_suffix("").read_text(errors="replace") for index in indexes)


def translations(package: str) -> str:
    """Each different message of the package's gettext catalogues, once."""
    messages: dict[str, None] = {}
    for path in sorted(unpacked(package).rglob("*.mo")):
        with path.open("rb") as file:
            catalogue: dict[object, str] = vars(gettext.GNUTranslations(file))["_catalog"]
        messages.update(dict.fromkeys(text for text in catalogue.values() if not text.isascii()))
    return "\n".join(messages)


def pages(package: str) -> str:
    """Each different paragraph of the package's HTML that is not in English, once."""
    markup = "".join(path.read_text() for path in sorted(unpacked(package).rglob("*.html")))
    paragraphs = (re.sub("<[^>]*>", "", text) for text in re.findall("<p[ >].*?</p>", markup, re.S))
    return "\n".join(dict.fromkeys(text for text in paragraphs if not text.isascii()))


def code() -> str:
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return "".join(module.read_text() for module in modules)


def shuffled(*alphabets: str) -> str:
    """Short runs, each from one of the alphabets."""
    dice = random.Random(1)
    runs = (dice.choices(dice.choice(alphabets), k=dice.randint(1, 3)) for _ in range(RUNS))
    return "".join(map("".join, runs))


def span(first: int, last: int) -> str:
    return "".join(chr(point) for point in range(first, last + 1) if not 0xD800 <= point <= 0xDFFF)


def emoji() -> str:
    joiners = "\u200d\ufe0f\u20e3" + span(0x1F3FB, 0x1F3FF)
    flags = span(0x1F1E6, 0x1F1FF)
    return shuffled(span(0x1F300, 0x1FAFF), span(0x2600, 0x27BF), joiners, flags, " \n#1a")


def random_unicode() -> str:
    ends = (0x7F, 0x2FFF, 0x1FFFF, sys.maxunicode)
    return shuffled(*(span(0, last) for last in ends), " ")


def every_character() -> str:
    """Each where its class decides the split: between letters, digits and contractions."""
    return "".join(f"A{c}b's{c}12{c}  " for c in span(0, 0x323FF) + span(0xE0000, 0xE01FF))


def borders() -> str:
    """Only the characters at which the splitting patterns change their minds."""
    ascii_only = ["aest", "ALST", "'", "lrvemd", "019", " ", " \t\v", "\r\n", "/", ".(-\x1c"]
    others = ["\u017f\u01c5\u02b0\u4e2d\u0301\u093e\u00a0\u0085\u2028\u00b2\u0663"]
    return shuffled(*ascii_only) + shuffled(*ascii_only, *others)


def long_pieces() -> str:
    """Words and runs of thousands of bytes."""
    dice = random.Random(1)
    alphabets = ["a", "ab", "acgt", span(0x61, 0x7A), "中", "的一是不了"]
    alphabets += [" ", " \t", "\n ", "=", "=-*#"]
    return "7".join(
        "".join(dice.choices(alphabet, k=dice.randint(500, 9000))) for alphabet in alphabets * 8
    )


SOURCES: dict[str, Callable[[], str]] = {
    "english": lambda: quotations("fortunes"),
    "code": code,
    "hindi": lambda: translations("libreoffice-l10n-hi") + pages("libreoffice-help-hi"),
    "tamil": lambda: translations("libreoffice-l10n-ta"),
    "chinese": lambda: quotations("fortunes-zh"),
    "arabic": lambda: translations("libreoffice-l10n-ar"),
    "emoji": emoji,
    "random-unicode": random_unicode,
    "every-character": every_character,
    "borders": borders,
    "long-pieces": long_pieces,
}


def sample(name: str) -> Path:
    """The named text as a UTF-8 file, made if it is missing or older than this script."""
    path = WORK / "corpus" / f"{name}.txt"
    if not path.exists() or path.stat().st_mtime < Path(__file__).stat().st_mtime:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(SOURCES[name]()[:CHARACTERS].encode())
    return path
