# docs/operations.md says what to do about each.
groups:
  - name: umore-pipeline
    rules:
      - alert: UmorePartDown
        expr: up{job=~"umore.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.job }} does not answer."}

      # A worker found through DNS vanishes from `up` when it dies.
      - alert: UmoreNoWorker
        expr: absent(umore_model_info{model!=""})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No worker is running.}

      - alert: UmoreStalled
        expr: |
          umore_consumer_lag_records{part="worker"} > 0
          and ignoring (part) sum without (outcome) (rate(umore_posts_out_total[2m])) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has posts waiting and labels none."}

      - alert: UmoreLagGrowing
        expr: |
          sum by (part) (umore_consumer_lag_records) > 500
          and sum by (part) (deriv(umore_consumer_lag_records[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.part }} is falling behind."}

      - alert: UmoreDeadLetters
        expr: sum by (reason) (increase(umore_dead_letters_total[10m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Records were set aside, for the reason {{ $labels.reason }}."}

      - alert: UmorePostsMissed
        expr: |
          sum(increase(umore_posts_dropped_total[10m])) > 0
          or sum(increase(umore_source_gaps_total[10m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Posts were dropped, or a gap could not be filled."}

      - alert: UmoreSourceDown
        expr: |
          sum without (state) (umore_source_state{state=~"connecting|retrying|failed"}) > 0
          or (
            time() - (umore_source_heard_timestamp_seconds > 0) > 300
            and ignoring (state) umore_source_state{state="connected"} == 1
          )
        for: 3m
        labels: {severity: critical}
        annotations: {summary: "Nothing is arriving from {{ $labels.source }}."}

      - alert: UmoreBudgetNearlySpent
        expr: umore_budget_used_posts / (umore_budget_limit_posts > 0) >= 0.8
        labels: {severity: warning}
        annotations: {summary: "{{ $value | humanizePercentage }} of today's post budget is spent."}

  - name: umore-meaning
    rules:
      - alert: UmoreDrift
        expr: |
          sum(rate(umore_unknown_tokens_total[30m])) / sum(rate(umore_tokens_total[30m]))
          - sum(rate(umore_unknown_tokens_total[1d] offset 1h)) / sum(rate(umore_tokens_total[1d] offset 1h))
          > 0.05
          and sum(increase(umore_tokens_total[30m])) > 5000
        for: 15m
        labels: {severity: info}
        annotations: {summary: Many more words than usual are unknown to the model.}

      - alert: UmoreNegativeSwing
        expr: |
          sum(rate(umore_labels_total{class="negative"}[5m])) / sum(rate(umore_labels_total{task="polarity"}[5m]))
          - sum(rate(umore_labels_total{class="negative"}[1h] offset 10m)) / sum(rate(umore_labels_total{task="polarity"}[1h] offset 10m))
          > 0.15
          and sum(increase(umore_labels_total{task="polarity"}[5m])) >= 100
          and sum(increase(umore_labels_total{task="polarity"}[1h] offset 10m)) >= 300
        for: 2m
        labels: {severity: info}
        annotations: {summary: The share of negative posts has jumped.}
