# docs/operations.md says what to do about each. Gauges come from the database, and every node reports
# the same figure, so they take max. Counters are each node's own, so they take sum.

groups:
  - name: vetka
    rules:
      - alert: VetkaDown
        expr: up{job="vetka"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A node does not answer, or cannot reach the database.

      - alert: VetkaErrors
        expr: |
          sum by (job) (rate(vetka_http_request_duration_seconds_count{status=~"5.."}[5m]))
            / sum by (job) (rate(vetka_http_request_duration_seconds_count[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of requests fail.

      # Reads can outnumber writes a thousand to one, and would hide a full disk from the rule above.
      - alert: VetkaWritesFailing
        expr: |
          sum by (job) (rate(vetka_http_request_duration_seconds_count{method=~"POST|PUT|DELETE", status=~"5.."}[5m]))
            / sum by (job) (rate(vetka_http_request_duration_seconds_count{method=~"POST|PUT|DELETE"}[5m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 10% of writes fail. Look for a full disk or a held lock.

      - alert: VetkaReadsSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(vetka_http_request_duration_seconds_bucket{
            method="GET", route=~"/api/v1/posts/.id./comments|/api/v1/comments|/embed/block|/embed/page"
          }[5m]))) > 0.2
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of thread reads take over 200 ms.

      - alert: VetkaQueueUntouched
        expr: max by (job) (vetka_pending_oldest_age_seconds) > 24 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A comment has waited over a day for a moderator.

      # Over 30 a minute, and five times the usual rate of the six hours before.
      - alert: VetkaSubmissionSpike
        expr: |
          sum by (job) (rate(vetka_submissions_total[5m])) * 60 > 30
          unless sum by (job) (rate(vetka_submissions_total[5m]))
            <= 5 * sum by (job) (rate(vetka_submissions_total[6h] offset 30m))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Submissions have spiked. If it is spam, set public_submission_enabled to false.

      - alert: VetkaRateLimitSpike
        expr: sum by (job) (rate(vetka_refusals_total{code="RATE_LIMITED"}[5m])) * 60 > 30
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Many requests pass the rate limits. If it is spam, set public_submission_enabled to false.

      - alert: VetkaOutboxLag
        expr: max by (job, channel) (vetka_outbox_lag_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Deliveries by {{ $labels.channel }} are over ten minutes late.

      - alert: VetkaDeadLetters
        expr: max by (job, channel) (vetka_outbox_dead_letters) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Deliveries by {{ $labels.channel }} were given up.
