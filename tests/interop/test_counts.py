"""`sluiced count` gives tiktoken's count."""

import subprocess
import unittest

import corpus
from places import PROGRAMS
from reference import VOCABULARIES, encoding


class Counts(unittest.TestCase):
    def test_counts_equal_tiktokens(self) -> None:
        for name in corpus.SOURCES:
            path = corpus.sample(name)
            self.assertGreater(path.stat().st_size, 400_000, f"too little {name} text")
            for vocabulary in VOCABULARIES:
                with self.subTest(text=name, vocabulary=vocabulary):
                    command = [PROGRAMS / "sluiced", "count", "--tokenizer", vocabulary, path]
                    ours = int(subprocess.check_output([str(word) for word in command]))
                    tokens = encoding(vocabulary).encode_ordinary(path.read_bytes().decode())
                    self.assertEqual(ours, len(tokens))
