rule_files: [../../resources/monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'sluice_requests_total{tenant="acme",outcome="admitted"}', values: 0+90x20 }
      - { series: 'sluice_requests_total{tenant="acme",outcome="refused"}', values: 0+10x20 }
      - { series: 'sluice_requests_total{tenant="calm",outcome="admitted"}', values: 0+99x20 }
      - { series: 'sluice_requests_total{tenant="calm",outcome="refused"}', values: 0+1x20 }
      - series: 'sluice_limit_size{tenant="acme",limit="budget",unit="usd",per="tenant"}'
        values: 500x20
      - series: 'sluice_limit_available{tenant="acme",limit="budget",unit="usd",per="tenant"}'
        values: 225-10x20
    alert_rule_test:
      - eval_time: 20m
        alertname: SluiceTenantThrottled
        exp_alerts:
          - exp_labels: { severity: warning, tenant: acme }
            exp_annotations:
              summary: "10% of acme's requests are refused."
              description: "`sluiced status` names the limit."
      - { eval_time: 10m, alertname: SluiceBudgetNearlySpent, exp_alerts: [] }
      - eval_time: 20m
        alertname: SluiceBudgetNearlySpent
        exp_alerts:
          - exp_labels: { severity: warning, tenant: acme, limit: budget }
            exp_annotations: { summary: "acme has 5% of budget left." }
