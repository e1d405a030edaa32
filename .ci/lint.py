#!/usr/bin/env python3
"""Checks format, the order of layers, scripts, and clang-tidy. Run it as `./dev lint [PATTERN]`.

PATTERN narrows clang-tidy to the units whose path contains it. A unit is skipped when it has
passed before with the same sources, flags and checks.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "sluice-lint"
TIDY = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "-p", str(BUILD)]


def output_of(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def passes(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT).returncode == 0


def check_layers(sources: list[Path]) -> bool:
    """A folder includes only from those before it, and the core never includes Qt."""
    listed = re.search(r"sluice_add_folders\(([^)]*)", (ROOT / "core/CMakeLists.txt").read_text())
    assert listed
    order = [*listed[1].split(), "ui", "app"]
    clean = True
    for source in sources:
        layer = source.parts[1] if source.parts[0] == "core" else source.parts[0]
        if layer not in order:
            continue
        for number, line in enumerate((ROOT / source).read_text().splitlines(), 1):
            included = re.match(r'#include ("[\w.]+|<Q)', line)
            name = included[1][1:] if included else ""
            too_late = name == ".." or name in order[order.index(layer) + 1 :]
            if too_late or (source.parts[0] == "core" and name == "Q"):
                print(f"{source}:{number}: {layer} may not {line}")
                clean = False
    return clean


def check_scripts(files: list[Path]) -> bool:
    def run_by(interpreter: bytes) -> list[Path]:
        heads = {file: (ROOT / file).read_bytes().split(b"\n")[0] for file in files}
        return [file for file, head in heads.items() if head[:2] == b"#!" and interpreter in head]

    python = {*run_by(b"python"), *(file for file in files if file.suffix == ".py")}
    mypy = ["mypy", "--strict", "--scripts-are-modules", "--ignore-missing-imports"]
    mypy += ["--no-error-summary", f"--cache-dir={BUILD / 'mypy'}"]
    results = [passes("shellcheck", *run_by(b"bash"))]
    for folder in sorted({file.parent for file in python}):
        results.append(passes(*mypy, *(file for file in python if file.parent == folder)))
    return all(results)


def inputs_of(unit: dict[str, str]) -> list[Path]:
    """The files of the checkout and of the build that a unit is made from."""
    command = shlex.split(unit["command"])
    rule = output_of(*command[: command.index("-o")], "-MM", unit["file"], cwd=BUILD)
    return sorted({(BUILD / name).resolve() for name in shlex.split(rule.replace("\\\n", ""))[1:]})


def tidy(unit: dict[str, str]) -> bool:
    inputs = inputs_of(unit)
    if all(file.is_relative_to(BUILD) for file in inputs):
        return True
    digest = hashlib.sha256(unit["command"].replace(str(ROOT), "").encode())
    for file in [ROOT / ".clang-tidy", *inputs]:
        digest.update(file.read_bytes().replace(bytes(ROOT), b""))
    mark = PASSED / digest.hexdigest()
    if mark.exists():
        return True
    # The compiler's own warnings are g++'s business.
    result = subprocess.run([*TIDY, "--extra-arg=-w", unit["file"]], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    mark.touch()
    return True


def check_tidy(pattern: str) -> bool:
    units: list[dict[str, str]] = json.loads((BUILD / "compile_commands.json").read_text())
    units = [unit for unit in units if pattern in unit["file"] and Path(unit["file"]).exists()]
    units = [unit for unit in units if "_autogen" not in unit["file"]]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(tidy, units)))


def main() -> int:
    listing = output_of("git", "ls-files", "-zco", "--exclude-standard")
    files = [Path(name) for name in listing.split("\0") if (ROOT / name).is_file()]
    sources = [file for file in files if file.suffix in (".cpp", ".hpp")]
    results = {
        "format": passes("clang-format-19", "--dry-run", "--Werror", *sources),
        "layers": check_layers(sources),
        "scripts": check_scripts(files),
        "clang-tidy": check_tidy(sys.argv[1] if len(sys.argv) > 1 else ""),
    }
    for name, clean in results.items():
        print(f"{name}: {'clean' if clean else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
