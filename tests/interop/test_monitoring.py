"""The metrics and the sample alerts, as Prometheus's own promtool judges them."""

import json
import subprocess
import unittest
import urllib.request
from pathlib import Path

from servers import fetch, gateway

HERE = Path(__file__).resolve().parent
CONFIG = """
upstreams.main.url = "mock"
mock.instant = true
limits.gpu.concurrency = 4
[tenants.all]
anonymous = true
limits.rpm.requests = "10/min"
"""


class Monitoring(unittest.TestCase):
    def promtool(self, *arguments: str | Path, given: bytes = b"") -> None:
        done = subprocess.run(["promtool", *arguments], input=given, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_metrics_are_well_formed(self) -> None:
        with gateway(CONFIG) as front:
            body = json.dumps({"prompt": "hello", "max_tokens": 5}).encode()
            urllib.request.urlopen(f"{front.url}/v1/completions", body).close()
            metrics = fetch(f"{front.admin_url}/metrics", front.token)
        self.assertIn(b'sluice_requests_total{tenant="all",outcome="admitted"} 1', metrics)
        self.promtool("check", "metrics", given=metrics)

    def test_the_alerts_fire_when_they_should(self) -> None:
        self.promtool("check", "rules", HERE / "../../resources/monitoring/alerts.yml")
        self.promtool("test", "rules", HERE / "alerts_test.yml")
