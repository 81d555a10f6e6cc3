# Model-labelled: a model wrote these without seeing the ranking. Never tune on them, or change a label to suit a score.
# A row is [precedent, cause, Kind/namespace/name, alert, text]. The memory is entries.yaml and unseen-entries.yaml together.
same:
  - [
      scratch-transcoder,
      ephemeral-storage-exceeded,
      Deployment/video/transcoder,
      KubePodEvicted,
      "Pods of transcoder are evicted for their use of local storage. 4 pods passed the limit of 3Gi in the last hour.",
    ]
  - [
      throttle-pricing,
      cpu-throttled,
      Deployment/shop/pricing,
      CPUThrottlingHigh,
      "pricing is throttled at its CPU limit. 61% of periods are throttled at a limit of 300m.",
    ]
  - [
      flux-apps,
      flux-source-failed,
      GitRepository/flux-system/apps,
      FluxReconciliationFailure,
      "Flux cannot fetch GitRepository apps. unable to clone: ssh: handshake failed: knownhosts: key mismatch.",
    ]
moved:
  - [
      loopback-tiles,
      listens-on-loopback,
      Deployment/geo/vector-tiles,
      KubeDeploymentReplicasMismatch,
      "vector-tiles listens only on loopback. It announces 127.0.0.1:8080, which is the target port of its Service.",
    ]
  - [
      perm-gitea,
      file-permission-denied,
      StatefulSet/scm/forgejo,
      KubePodCrashLooping,
      "forgejo may not write to its volume. mkdir /data/git: permission denied, as user 1001. The pod sets no fsGroup.",
    ]
  - [
      sidecar-payroll,
      job-sidecar-running,
      CronJob/people/timesheet-import,
      KubeJobNotCompleted,
      "A sidecar keeps Job timesheet-import from finishing. Its main container completed at 03:12, and db-proxy is still running.",
    ]
  - [
      zone-clickhouse,
      volume-placement-conflict,
      StatefulSet/analytics-us/events-db,
      KubePodNotReady,
      "events-db-0 cannot be scheduled beside its volume. The PersistentVolume requires zone us-east-2b, and all 5 nodes are in other zones.",
    ]
  - [
      grant-booking,
      reference-grant-missing,
      HTTPRoute/travel-staging/trips,
      ~,
      "No ReferenceGrant admits route trips to Service itinerary in namespace planning. The backend is refused with RefNotPermitted.",
    ]
  - [
      immutable-loyalty,
      argocd-sync-failed,
      Application/gitops/rewards-eu,
      ArgoCDSyncFailed,
      "The last sync of rewards-eu failed. error when patching Deployment rewards: spec.selector: Invalid value: field is immutable.",
    ]
  - [
      affinity-hub,
      pod-affinity-unsatisfiable,
      Deployment/fleet/telemetry-hub,
      KubePodNotReady,
      "The new pod of telemetry-hub has no node. 4 node(s) didn't match pod anti-affinity rules: 4 replicas and a surge of 1 need 5 hosts.",
    ]
  - [
      rofs-nginx,
      read-only-filesystem,
      Deployment/marketing/landing,
      KubePodCrashLooping,
      "landing writes to a read-only file system. nginx: [emerg] mkdir() /var/cache/nginx/proxy_temp failed (30: Read-only file system).",
    ]
  - [
      migrate-accounts,
      init-container-failing,
      Deployment/auth-staging/users,
      KubeDeploymentRolloutStuck,
      "Init container db-schema of users fails. It exits with 1: error: Dirty database version 112.",
    ]
  - [
      hpa-cart,
      hpa-request-missing,
      HorizontalPodAutoscaler/store-us/basket,
      ~,
      "The autoscaler of basket is not active. FailedGetResourceMetric: container istio-proxy has no CPU request.",
    ]
  - [
      rbac-operator,
      rbac-denied,
      Deployment/storage-ops/snapshot-operator,
      KubePodCrashLooping,
      "snapshot-operator may not get leases. error retrieving resource lock: its ServiceAccount cannot get resource leases in API group coordination.k8s.io.",
    ]
  - [
      attach-grafana,
      volume-multi-attach,
      Deployment/observability/dashboards,
      KubeContainerWaiting,
      "The volume of dashboards is attached to another node. It is already used by the pod of the previous ReplicaSet, on worker-9.",
    ]
  - [
      slow-keycloak,
      slow-start-killed,
      StatefulSet/sso/login-server,
      KubePodCrashLooping,
      "login-server is killed before it has started. The liveness probe ends it after 60 s, while its log still says: Updating the configuration and installing your custom providers.",
    ]
postmortem:
  - [
      pm-int-overflow,
      errors-in-log,
      Deployment/logistics/parcel-events,
      HighErrorRate,
      "The log of parcel-events is full of errors. ERROR: nextval: reached maximum value of sequence scans_id_seq (2147483647), on each INSERT.",
    ]
  - [
      pm-zombies,
      node-pid-pressure,
      Node//worker-11,
      KubeNodePressure,
      "Node worker-11 is short of process ids. PIDPressure is True, and pods of screenshotter log: spawn chrome EAGAIN, fork: Resource temporarily unavailable.",
    ]
  - [
      pm-rabbit-alarm,
      work-stalled,
      Deployment/depot/pick-api,
      HighLatency,
      "The work of pick-api has stalled. Its last line was: AMQP connection.blocked by the broker, reason: low on memory. It has published nothing since.",
    ]
  - [
      pm-jwks,
      errors-in-log,
      Deployment/b2b/api-gateway,
      HighErrorRate,
      "Errors surged in the log of api-gateway at 09:00. JWT verification failed: no key with kid 7f3a in the cached key set, status 401.",
    ]
  - [
      pm-shm,
      job-failed,
      Job/research/finetune-vit,
      KubeJobFailed,
      "Job finetune-vit failed. RuntimeError: DataLoader worker (pid 214) is killed by signal: Bus error. This might be caused by insufficient shared memory (shm).",
    ]
  - [
      pm-inotify,
      app-crash,
      DaemonSet/observability/promtail,
      KubePodCrashLooping,
      "promtail crashes at start. inotify_add_watch /var/log/pods: no space left on device.",
    ]
  - [
      pm-ips,
      pod-ips-exhausted,
      Deployment/ads/bidder,
      KubeContainerWaiting,
      "Pods of bidder get no address. FailedCreatePodSandBox: plugin type aws-cni failed (add): failed to assign an IP address to container.",
    ]
  - [
      pm-shards,
      errors-in-log,
      Deployment/support/ticket-sync,
      HighErrorRate,
      "The log of ticket-sync is full of errors. cluster_block_exception: index [tickets] blocked by: [TOO_MANY_REQUESTS/12/disk usage exceeded flood-stage watermark, index has read-only-allow-delete block].",
    ]
  - [
      pm-conns,
      errors-in-log,
      Deployment/crm/contacts-api,
      HighErrorRate,
      "Errors began in the log of contacts-api when it grew from 12 to 45 replicas. pq: sorry, too many clients already.",
    ]
  - [
      pm-rebalance,
      degrading-trend,
      Deployment/risk/fraud-scorer,
      KafkaConsumerLag,
      "The lag of fraud-scorer rose from 200 to 1.4 million. CommitFailedException: the group has already rebalanced and assigned the partitions to another member.",
    ]
  - [
      pm-webhook,
      webhook-unavailable,
      Deployment/crm/campaigns,
      KubeDeploymentReplicasMismatch,
      "Pods of campaigns cannot be created. failed calling webhook validate.kyverno.svc-fail: no endpoints available for service kyverno-svc.",
    ]
  - [
      pm-iam,
      job-failed,
      CronJob/analytics/s3-archive,
      KubeJobFailed,
      "Job s3-archive failed. AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity, since its serviceAccountName changed.",
    ]
search:
  - [xid-gpu, ~, ~, ~, "nvidia card fell off bus"]
  - [ca-claims, ~, ~, ~, "x509 unknown authority"]
  - [pm-grpc-pinning, ~, ~, ~, "grpc uneven load one pod hot"]
  - [pm-dst, ~, ~, ~, "cron ran twice daylight saving"]
  - [pm-prune, ~, ~, ~, "argocd pruned all our deployments"]
  - [pm-waf, ~, ~, ~, "WAF false positive 403"]
  - [pm-502, ~, ~, ~, "bad gateway during rolling deploy"]
  - [pm-clock, ~, ~, ~, "ntp skew token not valid yet"]
  - [pdb-zk, ~, ~, ~, "node drain hangs pdb"]
  - [hub-limit, ~, ~, ~, "dockerhub rate limit"]
  - [pm-wal, ~, ~, ~, "pg_wal growing inactive slot"]
  - [oom-prom, ~, ~, ~, "prometheus oomkilled on restart"]
unrelated:
  - [
      ~,
      app-crash,
      Deployment/legal/contract-parser,
      KubePodCrashLooping,
      "contract-parser crashes at start. Illegal instruction (core dumped): the CPU does not support AVX-512.",
    ]
  - [
      ~,
      app-crash,
      Deployment/gaming/matchmaker,
      KubePodCrashLooping,
      "matchmaker crashes. The licence of its ranking SDK ended yesterday: evaluation period is over.",
    ]
  - [
      ~,
      job-failed,
      CronJob/growth/sitemap,
      KubeJobFailed,
      "Job sitemap failed. UnicodeDecodeError: utf-8 codec can't decode byte 0xe9 in position 1042.",
    ]
  - [
      ~,
      job-failed,
      Job/qa/smoke-tests,
      KubeJobFailed,
      "Job smoke-tests failed. AssertionError: expected the heading Welcome, and found Hello.",
    ]
  - [
      ~,
      errors-in-log,
      Deployment/weather/forecast-feed,
      HighErrorRate,
      "The log of forecast-feed is full of errors. XMLSyntaxError: opening and ending tag mismatch in the supplier's bulletin.",
    ]
  - [
      ~,
      cronjob-schedule-invalid,
      CronJob/library/reminders,
      ~,
      "CronJob reminders has an invalid schedule. Its timeZone Europe/Lisboa is unknown.",
    ]
  - [
      ~,
      rollout-paused,
      Deployment/events/seat-map,
      KubeDeploymentRolloutStuck,
      "The rollout of seat-map is paused. spec.paused is true, and no pod runs the current template.",
    ]
  - [
      ~,
      priority-class-missing,
      Deployment/voice/sip-router,
      KubeDeploymentReplicasMismatch,
      "PriorityClass realtime does not exist. The pods of sip-router are refused.",
    ]
  - [
      ~,
      container-exits,
      Deployment/tools/ftp-drop,
      KubePodCrashLooping,
      "Container ftp-drop exits with code 0. vsftpd puts itself in the background, so the kubelet restarts it.",
    ]
  - [
      ~,
      host-port-taken,
      DaemonSet/net/statsd-relay,
      KubeDaemonSetRolloutStuck,
      "The host port of statsd-relay is taken. 0/8 nodes are available: no free ports. dogstatsd holds 8125.",
    ]
  - [
      ~,
      ingress-class-missing,
      Ingress/intranet/wiki,
      ~,
      "IngressClass internal does not exist. No controller serves Ingress wiki, and it has no address.",
    ]
  - [
      ~,
      rule-invalid,
      PrometheusRule/monitoring/slo-burn,
      PrometheusRuleFailures,
      "A rule of slo-burn cannot be evaluated. many-to-many matching not allowed: matching labels must be unique on one side.",
    ]
  - [
      ~,
      host-rebooting,
      Node//kiosk-2,
      NodeRebooted,
      "Host kiosk-2 keeps rebooting. Its boot time shows 7 starts in 24 hours.",
    ]
  - [
      ~,
      volume-mount-failed,
      Deployment/archive/scan-viewer,
      KubeContainerWaiting,
      "A volume of scan-viewer cannot be mounted. mount.nfs: requested NFS version or transport protocol is not supported.",
    ]
  - [~, ~, ~, ~, "cors preflight missing allow-origin header"]
  - [~, ~, ~, ~, "kubectl port-forward keeps disconnecting"]
  - [~, ~, ~, ~, "grafana dashboard wrong timezone"]
  - [~, ~, ~, ~, "terraform state drift node pool labels"]
  - [~, ~, ~, ~, "kafka schema registry incompatible avro"]
  - [~, ~, ~, ~, "alertmanager duplicate slack notifications"]
