# A Prometheus rule file as it stands. The chart replaces the job matcher with its release's own.
groups:
  - name: lookout
    rules:
      - alert: LookoutDown
        expr: max by (namespace, job) (up{job="lookout"}) == 0 or absent(up{job="lookout"})
        for: 5m
        labels: { lookout: self, severity: critical }
        annotations:
          summary: No Lookout pod answers Prometheus.
          description: Alerts may be going uninvestigated. Look at the pods, then at the scrape target and its network policy.

      - alert: LookoutDatabaseDown
        expr: min by (namespace, job) (lookout_database_up{job="lookout"}) == 0
        for: 5m
        labels: { lookout: self, severity: critical }
        annotations:
          summary: Lookout cannot write to its database.
          description: Webhooks are answered with 503. Look for a full volume or an unreachable PostgreSQL.

      - alert: LookoutIsBlind
        expr: min by (namespace, job, cluster, source) (lookout_source_up{job="lookout"}) == 0
        for: 5m
        labels: { lookout: self, severity: warning }
        annotations:
          summary: Lookout gets no answer from {{ $labels.source }} in cluster {{ $labels.cluster }}.
          description: Reports that need this source are degraded. Run "lookout doctor" in the pod.

      - alert: LookoutOnlyDegraded
        expr: |-
          sum by (namespace, job) (increase(lookout_investigations_total{job="lookout", outcome=~"degraded|failed"}[1h])) > 2.5
          unless
          sum by (namespace, job) (increase(lookout_investigations_total{job="lookout", outcome!~"degraded|failed"}[1h])) > 0
        for: 10m
        labels: { lookout: self, severity: warning }
        annotations:
          summary: Every investigation of the last hour was degraded or failed.
          description: The gaps in the latest report say what could not be read.

      - alert: LookoutIsBehind
        expr: |-
          max by (namespace, job) (lookout_inbox_oldest_seconds{job="lookout"}) > 300
          or
          max by (namespace, job) (lookout_queue_oldest_seconds{job="lookout"}) > 600
        for: 5m
        labels: { lookout: self, severity: warning }
        annotations:
          summary: An alert has waited {{ $value | humanizeDuration }} for its investigation.
          description: Nothing is lost, but reports are late. Look for a storm, a slow source or a throttled pod.

      - alert: LookoutNotificationsFailing
        expr: |-
          sum by (namespace, job, channel) (increase(lookout_notifications_total{job="lookout", outcome!="sent"}[30m])) > 0
          unless
          sum by (namespace, job, channel) (increase(lookout_notifications_total{job="lookout", outcome="sent"}[30m])) > 0
        for: 10m
        labels: { lookout: self, severity: warning }
        annotations:
          summary: Every recent attempt to deliver to {{ $labels.channel }} failed.
          description: Lookout's log has the channel's answer.

      - alert: LookoutCannotHearChat
        expr: max by (namespace, job, channel) (lookout_chat_listening{job="lookout"}) == 0
        for: 10m
        labels: { lookout: self, severity: warning }
        annotations:
          summary: Lookout cannot hear what is said in {{ $labels.channel }}.
          description: Questions and approvals there go unanswered. Its log says why, after "A channel cannot be heard".

      - alert: LookoutNotificationsLate
        expr: max by (namespace, job) (lookout_outbox_oldest_seconds{job="lookout"}) > 900
        for: 5m
        labels: { lookout: self, severity: warning }
        annotations:
          summary: A message has waited {{ $value | humanizeDuration }} to be delivered.
          description: Lookout keeps trying. Its log names the channel.

      - alert: LookoutSetWorkAside
        expr: |-
          max by (namespace, job) (
            lookout_inbox_set_aside{job="lookout"} > min_over_time(lookout_inbox_set_aside{job="lookout"}[1h])
            or lookout_queue_set_aside{job="lookout"} > min_over_time(lookout_queue_set_aside{job="lookout"}[1h])
            or lookout_outbox_set_aside{job="lookout"} > min_over_time(lookout_outbox_set_aside{job="lookout"}[1h])
          )
        labels: { lookout: self, severity: warning }
        annotations:
          summary: Lookout gave up on an alert, an investigation or a message in the last hour.
          description: Its log says which, and why.

      - alert: LookoutRefusesAlerts
        expr: sum by (namespace, job, code) (increase(lookout_webhook_requests_total{job="lookout", code=~"4.."}[10m])) > 0
        for: 15m
        labels: { lookout: self, severity: warning }
        annotations:
          summary: Lookout keeps answering webhooks with {{ $labels.code }}.
          description: After a 401, compare the sender's token with Lookout's. After a 413, set max_alerts on the receiver.

      - alert: LookoutModelRepliesCutOff
        expr: |-
          sum by (namespace, job) (increase(lookout_model_calls_total{job="lookout", finish="length"}[1h]))
            / sum by (namespace, job) (increase(lookout_model_calls_total{job="lookout", finish!="error"}[1h])) > 0.1
          and sum by (namespace, job) (increase(lookout_model_calls_total{job="lookout", finish="length"}[1h])) > 1.5
        for: 10m
        labels: { lookout: self, severity: warning }
        annotations:
          summary: In the last hour, {{ $value | humanizePercentage }} of the model's replies hit the length limit.
          description: Raise model.budget.outputTokens, or set model.thinking to false.
