route:
  receiver: tickets
  group_by: [alertname, job]
  routes:
    - matchers: ['severity="critical"']
      receiver: pager
      group_wait: 0s
      # A second breach just after the first has resolved waits this long at most.
      group_interval: 15s

receivers:
  # Put your own pager here: a webhook, pagerduty_configs, opsgenie_configs ...
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/page
  # Without a destination, the lesser alerts show only in Alertmanager's own page.
  - name: tickets
