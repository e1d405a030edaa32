"""tiktoken, on the vocabularies that Sluice ships and with no network."""

import base64
import functools
import gzip
import hashlib
from unittest import mock

import tiktoken
from tiktoken_ext import openai_public

from places import ROOT

VOCABULARIES = ("o200k_base", "cl100k_base")


def shipped_ranks(url: str, expected_hash: str) -> dict[bytes, int]:
    name = url.rpartition("/")[2]
    text = gzip.decompress((ROOT / "resources" / "tokenizers" / f"{name}.gz").read_bytes())
    if hashlib.sha256(text).hexdigest() != expected_hash:
        raise ValueError(f"the shipped {name} is not the one that tiktoken expects")
    lines = (line.split() for line in text.splitlines())
    return {base64.b64decode(token): int(rank) for token, rank in lines}


@functools.cache
def encoding(name: str) -> tiktoken.Encoding:
    with mock.patch.object(openai_public, "load_tiktoken_bpe", shipped_ranks):
        return tiktoken.Encoding(**openai_public.ENCODING_CONSTRUCTORS[name]())
