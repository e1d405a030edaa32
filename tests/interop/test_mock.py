"""The official SDKs, through the gateway, against the mock."""

import math

import anthropic
import openai

import sdk_checks
from reference import encoding
from sdk_checks import CAP, MESSAGES, POLICY, PROMPT
from servers import gateway

MOCK = '[upstreams.mock]\nurl = "mock"\n[mock]\ntoken_time = "5ms"\n'


class Sdks(sdk_checks.SdkChecks):
    @classmethod
    def setUpClass(cls) -> None:
        cls.gateway = cls.enterClassContext(gateway(MOCK + POLICY))

    def test_embeddings(self) -> None:
        create = self.openai_client().embeddings.with_raw_response.create
        # Unless it is told otherwise, the SDK asks for base64.
        packed = create(model="m", input=[PROMPT, "hello"], dimensions=16)
        plain = create(model="m", input=[PROMPT, "hello"], dimensions=16, encoding_format="float")
        self.assertEqual(packed.parse().data, plain.parse().data)
        self.assertAlmostEqual(math.hypot(*plain.parse().data[1].embedding), 1)
        tokens = len(encoding("o200k_base").encode_ordinary(PROMPT)) + 1
        for reply in (packed, plain):
            self.assertEqual(reply.parse().usage.prompt_tokens, tokens)
            self.assert_charged(reply.headers, tokens, 0)

    def test_replies_and_events_have_every_field_that_the_sdks_declare(self) -> None:
        client = self.openai_client()
        chat = client.chat.completions
        messages = self.anthropic_client().messages
        values: list[openai.BaseModel | anthropic.BaseModel] = [
            chat.create(model="m", messages=MESSAGES, max_tokens=CAP),
            *chat.create(model="m", messages=MESSAGES, max_tokens=2, stream=True),
            client.completions.create(model="m", prompt=PROMPT, max_tokens=CAP),
            client.embeddings.create(model="m", input=PROMPT),
            *client.responses.create(model="m", input=PROMPT, max_output_tokens=2, stream=True),
            *client.models.list(),
            messages.create(model="m", messages=MESSAGES, max_tokens=CAP),
            *messages.create(model="m", messages=MESSAGES, max_tokens=2, stream=True),
            *self.anthropic_client().models.list(),
        ]
        for value in values:
            type(value).model_validate(value.to_dict())

    def test_the_sdks_helpers_put_a_stream_together(self) -> None:
        client = self.openai_client()
        with client.responses.stream(model="m", input=PROMPT) as events:
            response = events.get_final_response()
        assert response.usage is not None
        tokens = encoding("o200k_base").encode_ordinary(response.output_text)
        self.assertEqual(len(tokens), response.usage.output_tokens)
        with client.chat.completions.stream(model="m", messages=MESSAGES, n=2) as chunks:
            self.assertEqual(len(chunks.get_final_completion().choices), 2)


class BrokenStreams(sdk_checks.SdkCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.gateway = cls.enterClassContext(gateway(MOCK + "cut_rate = 1\n" + POLICY))

    def test_a_server_that_dies_in_mid_stream_raises_the_gateways_error(self) -> None:
        client = self.openai_client()
        chat = client.chat.completions
        messages = self.anthropic_client().messages
        for stream in (
            chat.create(model="m", messages=MESSAGES, max_tokens=40, stream=True),
            client.completions.create(model="m", prompt=PROMPT, max_tokens=40, stream=True),
            client.responses.create(model="m", input=PROMPT, max_output_tokens=40, stream=True),
            messages.create(model="m", messages=MESSAGES, max_tokens=40, stream=True),
        ):
            with self.assertRaisesRegex((openai.APIError, anthropic.APIError), "The upstream"):
                list(stream)
            charge = self.record(stream.response.headers)["charge"]
            self.assertEqual(charge["basis"], "counted")
            self.assertIn(charge["output"], range(1, 40))
