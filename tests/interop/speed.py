"""Sluice's counter beside tiktoken: CPU time on one core, for text that neither has seen.

Each of Sluice's runs is a new process that counts the text once.
"""

import json
import statistics
import subprocess
import time

import corpus
from places import PROGRAMS
from reference import VOCABULARIES, encoding

RUNS = 3
TARGETS = {"english": 15, "code": 15, "hindi": 3, "chinese": 3}


def compare(vocabulary: str, name: str) -> None:
    path = corpus.sample(name)
    text = path.read_bytes().decode()
    reference = encoding(vocabulary)
    ours, theirs = [], []
    for _ in range(RUNS):
        start = time.process_time()
        tokens = len(reference.encode_ordinary(text))
        theirs.append(time.process_time() - start)
        run = json.loads(subprocess.check_output([PROGRAMS / "tokenizer_bench", vocabulary, path]))
        if run["tokens"] != tokens:
            raise SystemExit(f"{name} in {vocabulary}: {run['tokens']} tokens, not {tokens}")
        ours.append(run["seconds"])
    size = path.stat().st_size / 1e6
    sluice, tiktoken = size / statistics.median(ours), size / statistics.median(theirs)
    verdict = "met" if sluice / tiktoken >= TARGETS[name] else "MISSED"
    print(
        f"{vocabulary:12} {name:8} {size:5.1f} {sluice:12.0f} {tiktoken:14.1f} "
        f"{sluice / tiktoken:6.1f} {TARGETS[name]:7} {verdict}"
    )


if __name__ == "__main__":
    print("vocabulary   text        MB  Sluice MB/s  tiktoken MB/s  times  target")
    for vocabulary in VOCABULARIES:
        for name in TARGETS:
            compare(vocabulary, name)
    print(flush=True)
    subprocess.run([PROGRAMS / "tokenizer_bench", corpus.sample("english")], check=True)
