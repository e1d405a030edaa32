"""What must hold for the official SDKs, changed only in their base URL, behind any server."""

import unittest
from typing import Any, ClassVar, Protocol

import anthropic
import openai
from openai.types import CompletionUsage

from servers import Gateway, key_of, tenant

PROMPT = "When is the last day to apply for the scholarship?"
MESSAGES: Any = [{"role": "user", "content": PROMPT}]
CAP = 12

POLICY = (
    '[models."asked"]\ntokenizer = "upstream"\n'
    + tenant("roomy", 'limits.tpm = { tokens = "1M/min" }')
    + tenant("tight", 'limits.rps = { requests = "1/2s" }')
    + tenant("spent", 'limits.daily = { requests = "1/day", algorithm = "sliding-log" }')
)


class Headers(Protocol):
    def __getitem__(self, name: str, /) -> str: ...


def prompt_tokens(usage: anthropic.types.Usage) -> int:
    parts = (usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens)
    return sum(part or 0 for part in parts)


class SdkCase(unittest.TestCase):
    """Its subclass starts a gateway that has POLICY."""

    gateway: ClassVar[Gateway]

    def openai_client(self, name: str = "roomy", retries: int = 0) -> openai.OpenAI:
        url = f"{self.gateway.url}/v1"
        client = openai.OpenAI(base_url=url, api_key=key_of(name), max_retries=retries)
        return self.enterContext(client)

    def anthropic_client(self, name: str = "roomy", retries: int = 0) -> anthropic.Anthropic:
        url = self.gateway.url
        client = anthropic.Anthropic(base_url=url, api_key=key_of(name), max_retries=retries)
        return self.enterContext(client)

    def record(self, headers: Headers) -> dict[str, Any]:
        return self.gateway.settled(headers["x-sluice-request-id"])

    def assert_charged(self, headers: Headers, prompt: int, output: int) -> None:
        charge = self.record(headers)["charge"]
        self.assertGreater(prompt, 0)
        self.assertEqual(
            (charge["basis"], charge["input"], charge["output"]), ("reported", prompt, output)
        )

    def assert_charged_as(self, headers: Headers, usage: CompletionUsage | None) -> None:
        assert usage is not None
        self.assert_charged(headers, usage.prompt_tokens, usage.completion_tokens)


class SdkChecks(SdkCase):
    def test_chat(self) -> None:
        create = self.openai_client().chat.completions.with_raw_response.create
        reply = create(model="m", messages=MESSAGES, max_tokens=CAP)
        self.assertTrue(reply.parse().choices[0].message.content)
        self.assertEqual(reply.headers["x-ratelimit-limit-tokens"], "1000000")
        self.assert_charged_as(reply.headers, reply.parse().usage)

    def test_chat_stream_with_and_without_its_usage_chunk(self) -> None:
        create = self.openai_client().chat.completions.create
        asking = create(
            model="m",
            messages=MESSAGES,
            max_tokens=CAP,
            stream=True,
            stream_options={"include_usage": True},
        )
        usage = list(asking)[-1].usage
        self.assert_charged_as(asking.response.headers, usage)

        silent = create(model="m", messages=MESSAGES, max_tokens=CAP, stream=True)
        chunks = list(silent)
        self.assertTrue(all(chunk.choices and chunk.usage is None for chunk in chunks))
        self.assertEqual(chunks[-1].choices[0].finish_reason, "length")
        self.assert_charged_as(silent.response.headers, usage)

    def test_completion(self) -> None:
        create = self.openai_client().completions.with_raw_response.create
        reply = create(model="m", prompt=PROMPT, max_tokens=CAP)
        self.assertTrue(reply.parse().choices[0].text)
        self.assert_charged_as(reply.headers, reply.parse().usage)

    def test_completion_stream_with_and_without_its_usage_chunk(self) -> None:
        create = self.openai_client().completions.create
        asking = create(
            model="m",
            prompt=PROMPT,
            max_tokens=CAP,
            stream=True,
            stream_options={"include_usage": True},
        )
        usage = list(asking)[-1].usage
        self.assert_charged_as(asking.response.headers, usage)

        silent = create(model="m", prompt=PROMPT, max_tokens=CAP, stream=True)
        self.assertEqual({len(chunk.choices) for chunk in silent}, {1})
        self.assert_charged_as(silent.response.headers, usage)

    def test_response(self) -> None:
        create = self.openai_client().responses.with_raw_response.create
        reply = create(model="m", input=PROMPT, max_output_tokens=CAP)
        usage = reply.parse().usage
        assert usage is not None
        self.assertTrue(reply.parse().output_text)
        self.assert_charged(reply.headers, usage.input_tokens, usage.output_tokens)

    def test_response_stream(self) -> None:
        create = self.openai_client().responses.create
        stream = create(model="m", input=PROMPT, max_output_tokens=CAP, stream=True)
        last = list(stream)[-1]
        assert last.type == "response.completed" or last.type == "response.incomplete"
        usage = last.response.usage
        assert usage is not None
        self.assert_charged(stream.response.headers, usage.input_tokens, usage.output_tokens)

    def test_message(self) -> None:
        create = self.anthropic_client().messages.with_raw_response.create
        reply = create(model="m", messages=MESSAGES, max_tokens=CAP)
        usage = reply.parse().usage
        self.assertEqual(reply.headers["anthropic-ratelimit-tokens-limit"], "1000000")
        self.assert_charged(reply.headers, prompt_tokens(usage), usage.output_tokens)

    def test_message_stream(self) -> None:
        messages = self.anthropic_client().messages
        with messages.stream(model="m", messages=MESSAGES, max_tokens=CAP) as stream:
            self.assertTrue("".join(stream.text_stream))
            usage = stream.get_final_message().usage
        self.assert_charged(stream.response.headers, prompt_tokens(usage), usage.output_tokens)

    def test_a_client_that_hangs_up_pays_for_what_was_written(self) -> None:
        create = self.openai_client().completions.create
        with create(model="m", prompt=PROMPT, max_tokens=8000, stream=True) as stream:
            next(chunk for chunk in stream if chunk.choices[0].text)
        record = self.record(stream.response.headers)
        charge = record["charge"]
        self.assertEqual(charge["ending"], "abandoned")
        self.assertEqual(charge["input"], record["reserved_input"])
        self.assertIn(charge["output"], range(1, 8000))

    def test_passed_on_calls(self) -> None:
        self.assertTrue(self.openai_client().models.list().data)
        messages = self.anthropic_client().messages
        usage = messages.create(model="m", messages=MESSAGES, max_tokens=1).usage
        count = messages.count_tokens(model="m", messages=MESSAGES)
        self.assertEqual(count.input_tokens, prompt_tokens(usage))

    def test_the_server_counts_a_message_and_a_prompt_exactly(self) -> None:
        message = self.anthropic_client().messages.with_raw_response.create(
            model="asked", messages=MESSAGES, max_tokens=CAP
        )
        completion = self.openai_client().completions.with_raw_response.create(
            model="asked", prompt=PROMPT, max_tokens=CAP
        )
        for record in (self.record(message.headers), self.record(completion.headers)):
            self.assertEqual(record["counted"], "by-upstream")
            self.assertEqual(record["reserved_input"], record["charge"]["input"])

    def test_the_server_counts_a_chat_to_within_its_template(self) -> None:
        create = self.openai_client().chat.completions.with_raw_response.create
        record = self.record(create(model="asked", messages=MESSAGES, max_tokens=CAP).headers)
        self.assertEqual(record["counted"], "by-upstream")
        self.assertAlmostEqual(record["reserved_input"], record["charge"]["input"], delta=10)

    def test_each_sdks_own_retry_passes_after_a_429(self) -> None:
        chat = self.openai_client("tight", retries=1).chat.completions.with_raw_response
        messages = self.anthropic_client("tight", retries=1).messages.with_raw_response
        for create in (chat.create, messages.create):
            replies = (create(model="m", messages=MESSAGES, max_tokens=1) for _ in range(10))
            self.assertTrue(any(reply.retries_taken == 1 for reply in replies))
        self.assertEqual(len(self.gateway.decisions("tenant:tight status:429")), 2)

    def test_a_long_wait_is_raised_at_once_and_not_retried(self) -> None:
        chat = self.openai_client("spent", retries=2).chat.completions
        messages = self.anthropic_client("spent", retries=2).messages
        chat.create(model="m", messages=MESSAGES, max_tokens=1)
        with self.assertRaises(openai.RateLimitError) as refusal:
            chat.create(model="m", messages=MESSAGES, max_tokens=1)
        self.assertEqual(refusal.exception.code, "rate_limit_exceeded")
        with self.assertRaisesRegex(anthropic.RateLimitError, "rate_limit_error"):
            messages.create(model="m", messages=MESSAGES, max_tokens=1)
        self.assertEqual(len(self.gateway.decisions("tenant:spent status:429")), 2)

    def test_other_refusals_raise_the_sdks_own_errors(self) -> None:
        with self.assertRaises(openai.AuthenticationError):
            self.openai_client("nobody").completions.create(model="m", prompt=PROMPT)
        with self.assertRaises(openai.BadRequestError) as bad:
            self.openai_client().completions.create(model="m", prompt=PROMPT, max_tokens=-1)
        self.assertEqual(bad.exception.param, "max_tokens")
        messages = self.anthropic_client().with_options(timeout=60).messages
        with self.assertRaises(anthropic.RequestTooLargeError):
            messages.create(model="m", messages=MESSAGES, max_tokens=2_000_000)
