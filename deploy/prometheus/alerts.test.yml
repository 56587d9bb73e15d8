# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a part that stays down, but not one that restarts
    interval: 1m
    input_series:
      - {series: 'up{job="umore-collector"}', values: 1 0 1 1 0x10}
      - {series: 'up{job="other"}', values: 0x14}
    alert_rule_test:
      - {alertname: UmorePartDown, eval_time: 2m, exp_alerts: []}
      - alertname: UmorePartDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: umore-collector}
            exp_annotations: {summary: "umore-collector does not answer."}

  - name: the last worker goes, while a collector stays
    interval: 1m
    input_series:
      - {series: 'umore_model_info{model="it-1"}', values: 1 1 1 stale}
      - {series: 'umore_model_info{job="umore-collector"}', values: 1x10}
    alert_rule_test:
      - {alertname: UmoreNoWorker, eval_time: 2m, exp_alerts: []}
      - alertname: UmoreNoWorker
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No worker is running."}

  - name: a stalled worker, but not an idle or a busy one
    interval: 1m
    input_series:
      - {series: 'umore_consumer_lag_records{instance="stalled",part="worker"}', values: 40x12}
      - {series: 'umore_posts_out_total{instance="stalled",outcome="labelled"}', values: 0+60x5 300x7}
      - {series: 'umore_consumer_lag_records{instance="idle",part="worker"}', values: 0x12}
      - {series: 'umore_posts_out_total{instance="idle",outcome="labelled"}', values: 9x12}
      - {series: 'umore_consumer_lag_records{instance="busy",part="worker"}', values: 40x12}
      - {series: 'umore_posts_out_total{instance="busy",outcome="labelled"}', values: 0+60x12}
    alert_rule_test:
      - {alertname: UmoreStalled, eval_time: 5m, exp_alerts: []}
      - alertname: UmoreStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: stalled, part: worker}
            exp_annotations: {summary: "stalled has posts waiting and labels none."}

  - name: lag that grows, but not a backlog that drains
    interval: 1m
    input_series:
      - {series: 'umore_consumer_lag_records{part="worker"}', values: 0+200x15}
      - {series: 'umore_consumer_lag_records{part="monitor"}', values: 9000-200x15}
    alert_rule_test:
      - {alertname: UmoreLagGrowing, eval_time: 4m, exp_alerts: []}
      - alertname: UmoreLagGrowing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, part: worker}
            exp_annotations: {summary: "The worker is falling behind."}

  - name: one dead letter
    interval: 1m
    input_series:
      - {series: 'umore_dead_letters_total{reason="json"}', values: 0x4 1x20}
    alert_rule_test:
      - {alertname: UmoreDeadLetters, eval_time: 4m, exp_alerts: []}
      - {alertname: UmoreDeadLetters, eval_time: 20m, exp_alerts: []}
      - alertname: UmoreDeadLetters
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, reason: json}
            exp_annotations: {summary: "Records were set aside, for the reason json."}

  - name: a gap, and later a drop
    interval: 1m
    input_series:
      - {series: 'umore_source_gaps_total{source="x"}', values: 0x4 1x40}
      - {series: 'umore_posts_dropped_total', values: 0x24 70x20}
    alert_rule_test:
      - {alertname: UmorePostsMissed, eval_time: 4m, exp_alerts: []}
      - {alertname: UmorePostsMissed, eval_time: 20m, exp_alerts: []}
      - alertname: UmorePostsMissed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Posts were dropped, or a gap could not be filled."}
      - alertname: UmorePostsMissed
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Posts were dropped, or a gap could not be filled."}

  - name: a source that keeps trying and failing
    interval: 1m
    input_series:
      - {series: 'umore_source_state{source="x",state="retrying"}', values: 0 0 1 0 1 0 1 0}
      - {series: 'umore_source_state{source="x",state="connecting"}', values: 0 0 0 1 0 1 0 1}
    alert_rule_test:
      - {alertname: UmoreSourceDown, eval_time: 3m, exp_alerts: []}
      - alertname: UmoreSourceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, source: x}
            exp_annotations: {summary: "Nothing is arriving from x."}

  - name: a silent source, but not a quiet one that sends keep-alives
    interval: 1m
    input_series:
      - {series: 'umore_source_state{source="x",state="connected"}', values: 1x12}
      - {series: 'umore_source_heard_timestamp_seconds{source="x"}', values: 1+60x12}
      - {series: 'umore_source_state{source="bluesky",state="connected"}', values: 1x12}
      - {series: 'umore_source_heard_timestamp_seconds{source="bluesky"}', values: 1x12}
    alert_rule_test:
      - {alertname: UmoreSourceDown, eval_time: 5m, exp_alerts: []}
      - alertname: UmoreSourceDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, source: bluesky}
            exp_annotations: {summary: "Nothing is arriving from bluesky."}

  - name: a budget running out, but not a process with none
    interval: 1m
    input_series:
      - {series: 'umore_budget_used_posts{job="collector"}', values: 0+200x10}
      - {series: 'umore_budget_limit_posts{job="collector"}', values: 2000x10}
      - {series: 'umore_budget_used_posts{job="worker"}', values: 5x10}
      - {series: 'umore_budget_limit_posts{job="worker"}', values: 0x10}
    alert_rule_test:
      - {alertname: UmoreBudgetNearlySpent, eval_time: 7m, exp_alerts: []}
      - alertname: UmoreBudgetNearlySpent
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning, job: collector}
            exp_annotations: {summary: "90% of today's post budget is spent."}

  - name: unknown words go from 4% to 15%
    interval: 1m
    input_series:
      - {series: 'umore_tokens_total', values: 0+1000x240}
      - {series: 'umore_unknown_tokens_total', values: 0+40x180 7350+150x59}
    alert_rule_test:
      - {alertname: UmoreDrift, eval_time: 3h, exp_alerts: []}
      - alertname: UmoreDrift
        eval_time: 3h50m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations: {summary: "Many more words than usual are unknown to the model."}

  - name: negative posts go from 30% to 60%
    interval: 1m
    input_series:
      - {series: 'umore_labels_total{task="polarity",class="negative"}', values: 0+30x90 2760+60x20}
      - {series: 'umore_labels_total{task="polarity",class="positive"}', values: 0+70x90 6340+40x20}
    alert_rule_test:
      - {alertname: UmoreNegativeSwing, eval_time: 90m, exp_alerts: []}
      - alertname: UmoreNegativeSwing
        eval_time: 98m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations: {summary: "The share of negative posts has jumped."}

  - name: the same swing among too few posts
    interval: 1m
    input_series:
      - {series: 'umore_labels_total{task="polarity",class="negative"}', values: 0+3x90 276+6x20}
      - {series: 'umore_labels_total{task="polarity",class="positive"}', values: 0+7x90 634+4x20}
    alert_rule_test:
      - {alertname: UmoreNegativeSwing, eval_time: 98m, exp_alerts: []}
