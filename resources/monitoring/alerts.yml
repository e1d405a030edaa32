# Sample Prometheus alerts. They expect a job named "sluice" that scrapes each gateway's admin port.
groups:
  - name: sluice
    rules:
      - alert: SluiceDown
        expr: up{job="sluice"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or the scrape's token is wrong."

      - alert: SluiceTenantThrottled
        expr: >
          sum by (tenant) (rate(sluice_requests_total{outcome="refused"}[5m]))
          / sum by (tenant) (rate(sluice_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.tenant }}'s requests are refused."
          description: "`sluiced status` names the limit."

      - alert: SluiceQueueSlow
        expr: sluice_queue_oldest_wait_seconds / sluice_queue_max_wait_seconds > 0.6
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Waits in the {{ $labels.priority }} lane are near its max_wait."

      - alert: SluiceBudgetNearlySpent
        expr: >
          min by (tenant, limit) (
            sluice_limit_available{unit="usd", per=~"global|tenant"} / sluice_limit_size
          ) < 0.1
        labels: { severity: warning }
        annotations:
          summary: "{{ or $labels.tenant \"The gateway\" }} has {{ $value | humanizePercentage }} of {{ $labels.limit }} left."

      - alert: SluiceUpstreamOverloaded
        expr: >
          sum(rate(sluice_upstream_failures_total{kind="overloaded"}[5m]))
          / sum(rate(sluice_requests_total{outcome="admitted"}[5m])) > 0.02
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The upstream turns away {{ $value | humanizePercentage }} of what is sent to it."
          description: "Lower a global limit, so that requests wait in the queue instead."

      - alert: SluiceUpstreamErrors
        expr: >
          sum(rate(sluice_upstream_failures_total{kind="error"}[5m]))
          / sum(rate(sluice_requests_total{outcome="admitted"}[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of admitted requests fail upstream."

      - alert: SluiceUpstreamDown
        expr: sluice_upstream_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Upstream {{ $labels.upstream }} is unreachable, or rejects the gateway's key."

      - alert: SluiceStoreDown
        expr: sluice_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has lost its shared store; on_failure applies."

      - alert: SluiceNotSaving
        expr: sluice_storage_ok == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot write its state directory."

      - alert: SluiceConfigRejected
        expr: sluice_config_ok == 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} turned its config file down, and runs on the policy it had."
