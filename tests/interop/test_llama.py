"""The official SDKs, through the gateway, against a real llama-server."""

import sdk_checks
from sdk_checks import CAP, POLICY, PROMPT
from servers import gateway, llama_config, llama_server


class Sdks(sdk_checks.SdkChecks):
    @classmethod
    def setUpClass(cls) -> None:
        url = cls.enterClassContext(llama_server())
        cls.gateway = cls.enterClassContext(gateway(llama_config(url) + POLICY))

    def test_a_counting_endpoint_that_the_server_lacks_falls_back(self) -> None:
        create = self.openai_client().responses.with_raw_response.create
        record = self.record(create(model="asked", input=PROMPT, max_output_tokens=CAP).headers)
        # Newer builds of the server have the endpoint.
        if record["counted"] == "by-upstream":
            self.assertEqual(record["reserved_input"], record["charge"]["input"])
        else:
            self.assertEqual(record["counted"], "as-fallback")

    def test_n_predict_is_reserved_since_the_server_obeys_it(self) -> None:
        create = self.openai_client().completions.with_raw_response.create
        reply = create(model="m", prompt=PROMPT, max_tokens=1, extra_body={"n_predict": CAP})
        record = self.record(reply.headers)
        self.assertEqual((record["reserved_output"], record["charge"]["output"]), (CAP, CAP))
