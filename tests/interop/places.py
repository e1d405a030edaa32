"""Where the checks find the programs, and keep what they make."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ["SLUICE_BIN"])
WORK = ROOT / "build" / "interop"
