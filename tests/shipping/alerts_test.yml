# For promtool. In each case the job "vetka" is in trouble, and the job "calm" is just short of it.

rule_files: [../../deploy/prometheus/alerts.yml]

tests:
  - name: a node is down
    interval: 1m
    input_series:
      - {series: 'up{job="vetka", instance="a"}', values: 0x30}
      - {series: 'up{job="vetka", instance="b"}', values: 1x30}
      - {series: 'up{job="other", instance="c"}', values: 0x30}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="VetkaDown", job="vetka"}', value: 1}

  - name: errors, and writes that fail among many good reads
    interval: 1m
    input_series:
      - {series: 'vetka_http_request_duration_seconds_count{job="vetka", method="GET", status="200"}', values: 0+1000x30}
      - {series: 'vetka_http_request_duration_seconds_count{job="vetka", method="GET", status="503"}', values: 0+20x30}
      - {series: 'vetka_http_request_duration_seconds_count{job="full", method="GET", status="200"}', values: 0+1000x30}
      - {series: 'vetka_http_request_duration_seconds_count{job="full", method="POST", status="503"}', values: 0+2x30}
      - {series: 'vetka_http_request_duration_seconds_count{job="calm", method="POST", status="422"}', values: 0+1000x30}
      - {series: 'vetka_http_request_duration_seconds_count{job="calm", method="POST", status="503"}', values: 0+5x30}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="VetkaErrors", job="vetka"}', value: 1}
          - {labels: '{alertname="VetkaWritesFailing", job="full"}', value: 1}

  - name: slow reads, where long streams do not count
    interval: 1m
    input_series:
      - {series: 'vetka_http_request_duration_seconds_bucket{job="vetka", method="GET", route="/api/v1/posts/{id}/comments", le="0.2"}', values: 0+980x30}
      - {series: 'vetka_http_request_duration_seconds_bucket{job="vetka", method="GET", route="/api/v1/posts/{id}/comments", le="0.5"}', values: 0+1000x30}
      - {series: 'vetka_http_request_duration_seconds_bucket{job="vetka", method="GET", route="/api/v1/posts/{id}/comments", le="+Inf"}', values: 0+1000x30}
      - {series: 'vetka_http_request_duration_seconds_bucket{job="calm", method="GET", route="/embed/block", le="0.2"}', values: 0+995x30}
      - {series: 'vetka_http_request_duration_seconds_bucket{job="calm", method="GET", route="/embed/block", le="0.5"}', values: 0+1000x30}
      - {series: 'vetka_http_request_duration_seconds_bucket{job="calm", method="GET", route="/embed/block", le="+Inf"}', values: 0+1000x30}
      - {series: 'vetka_http_request_duration_seconds_bucket{job="calm", method="GET", route="/api/v1/comments/stream", le="+Inf"}', values: 0+500x30}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="VetkaReadsSlow", job="vetka"}', value: 1}

  - name: two nodes that see one backlog raise one alert
    interval: 1m
    input_series:
      - {series: 'vetka_pending_oldest_age_seconds{job="vetka", instance="a"}', values: 86500+60x30}
      - {series: 'vetka_pending_oldest_age_seconds{job="vetka", instance="b"}', values: 86500+60x30}
      - {series: 'vetka_pending_oldest_age_seconds{job="calm", instance="a"}', values: 80000+60x30}
      - {series: 'vetka_pending_oldest_age_seconds{job="calm", instance="b"}', values: 80000+60x30}
      - {series: 'vetka_outbox_lag_seconds{job="vetka", channel="mail"}', values: 0+60x30}
      - {series: 'vetka_outbox_lag_seconds{job="calm", channel="mail"}', values: 590x30}
      - {series: 'vetka_outbox_dead_letters{job="vetka", channel="mail"}', values: 1x30}
      - {series: 'vetka_outbox_dead_letters{job="calm", channel="mail"}', values: 0x30}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="VetkaQueueUntouched", job="vetka"}', value: 1}
          - {labels: '{alertname="VetkaOutboxLag", job="vetka"}', value: 1}
          - {labels: '{alertname="VetkaDeadLetters", job="vetka"}', value: 1}

  - name: a spike, on an old site and on a new one, but not a steady crowd or a small rise
    interval: 1m
    input_series:
      - {series: 'vetka_submissions_total{job="vetka"}', values: 0+2x400 900+100x20}
      - {series: 'vetka_submissions_total{job="new"}', values: _x400 0+100x20}
      - {series: 'vetka_submissions_total{job="calm"}', values: 0+100x420}
      - {series: 'vetka_submissions_total{job="small"}', values: 0x400 0+20x20}
      - {series: 'vetka_refusals_total{job="vetka", code="RATE_LIMITED"}', values: 0+40x420}
      - {series: 'vetka_refusals_total{job="calm", code="RATE_LIMITED"}', values: 0+20x420}
      - {series: 'vetka_refusals_total{job="calm", code="TARGET_NOT_FOUND"}', values: 0+100x420}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 415m
        exp_samples:
          - {labels: '{alertname="VetkaSubmissionSpike", job="vetka"}', value: 1}
          - {labels: '{alertname="VetkaSubmissionSpike", job="new"}', value: 1}
          - {labels: '{alertname="VetkaRateLimitSpike", job="vetka"}', value: 1}
