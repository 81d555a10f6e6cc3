# Model-labelled: written and labelled by a model, without sight of the ranking or of any score.
# Never tune on these queries, and never change a label to suit a score.
# A row is [precedent, cause, Kind/namespace/name, alert, text]. A precedent is an entry with the same fault.
same:
  - [
      oom-prom,
      oom-killed,
      StatefulSet/monitoring/prometheus,
      KubePodCrashLooping,
      "Container prometheus ran out of memory. Killed at its limit of 6Gi. Its last line was: WAL segment loaded, segment=1404 maxSegment=1733.",
    ]
  - [
      pool-orders,
      connection-pool-exhausted,
      Deployment/shop/orders,
      HighErrorRate,
      "The connection pool of orders is exhausted. SQLTransientConnectionException: total=10, active=10, idle=0, waiting=64.",
    ]
  - [
      flux-apps,
      flux-source-failed,
      GitRepository/flux-system/apps,
      FluxReconciliationFailure,
      "Flux cannot fetch GitRepository apps. Unable to clone: the host key of the Git server differs from the one in known_hosts.",
    ]
moved:
  - [
      heap-search,
      heap-exhausted,
      Deployment/search-eu/doc-ingester,
      KubePodCrashLooping,
      "The heap of doc-ingester is exhausted. It threw OutOfMemoryError while it built a bulk request, with -Xmx768m.",
    ]
  - [
      hub-limit,
      image-registry-rate-limited,
      Deployment/tools/memcached,
      KubePodNotReady,
      "The registry limits pulls of memcached. docker.io answers 429 Too Many Requests to anonymous pulls.",
    ]
  - [
      arch-report,
      wrong-architecture,
      CronJob/analytics/digest,
      KubeJobFailed,
      "The image of digest is for another architecture. It is built for amd64 alone, and its pod runs on a Graviton node.",
    ]
  - [
      migrate-accounts,
      init-container-failing,
      Deployment/auth-staging/user-service,
      KubeDeploymentRolloutStuck,
      "Init container schema of user-service fails. It exits with code 1: error: Dirty database version 112.",
    ]
  - [
      slow-keycloak,
      slow-start-killed,
      Deployment/sso/login-server,
      KubePodCrashLooping,
      "login-server is killed before it has started. The kubelet restarts it after 60 s, and its last good start took 130 s.",
    ]
  - [
      selector-web,
      service-selector-mismatch,
      Service/partners/portal,
      TargetDown,
      "Service portal selects no pod. It has no endpoints: it asks for app=portal, and the chart now labels the pods app=partner-portal.",
    ]
  - [
      rbac-operator,
      rbac-denied,
      Deployment/storage/snapshot-controller,
      KubeDeploymentReplicasMismatch,
      "snapshot-controller may not get leases. error retrieving resource lock storage/snapshot-leader: forbidden.",
    ]
  - [
      rofs-nginx,
      read-only-filesystem,
      Deployment/marketing/landing,
      KubePodCrashLooping,
      "landing writes to a read-only file system. nginx: [emerg] mkdir() /var/cache/nginx/proxy_temp failed (30: Read-only file system).",
    ]
  - [
      attach-grafana,
      volume-multi-attach,
      Deployment/tools/wiki,
      KubePodNotReady,
      "The volume of wiki is attached to another node. The new pod waits in ContainerCreating while the pod of the old ReplicaSet holds the claim.",
    ]
  - [
      hpa-cart,
      hpa-request-missing,
      HorizontalPodAutoscaler/travel/booking,
      KubeHpaReplicasMismatch,
      "The autoscaler of booking cannot compute utilisation. FailedGetResourceMetric: the sidecar linkerd-proxy requests no CPU.",
    ]
  - [
      pdb-zk,
      pdb-blocks-eviction,
      PodDisruptionBudget/messaging/nats,
      ~,
      "The budget of nats allows no eviction. maxUnavailable is 0, and the drain of worker-9 has waited for 50 minutes.",
    ]
  - [
      helm-ingress,
      flux-helmrelease-failed,
      HelmRelease/networking/external-dns,
      FluxReconciliationFailure,
      "HelmRelease external-dns cannot be upgraded. Revision 17 is stuck in pending-upgrade, and Helm says that another operation is in progress.",
    ]
  - [
      module-reco,
      app-crash,
      Deployment/personalisation/ranker,
      KubePodCrashLooping,
      "ranker crashes at start. The traceback ends in ModuleNotFoundError: No module named scipy, since it was rebuilt on python:3.13-slim.",
    ]
postmortem:
  - [
      pm-cert,
      certificate-expired,
      Ingress/partners/portal,
      BlackboxProbeFailed,
      "The certificate of portal has expired. Its HTTP-01 challenge has been pending for 31 days: wrong status code 302, expected 200.",
    ]
  - [
      pm-conntrack,
      ~,
      Node//worker-11,
      NodeHighNumberConntrackEntriesUsed,
      "Node worker-11 refuses new flows. The kernel logs nf_conntrack: table full, dropping packet.",
    ]
  - [
      pm-webhook,
      admission-webhook-failing,
      Deployment/travel/booking,
      KubeDeploymentReplicasMismatch,
      "Pods of booking cannot be created. failed calling webhook validate.kyverno.svc-fail: no endpoints available for service kyverno-svc.",
    ]
  - [
      pm-ips,
      ~,
      Deployment/media/transcoder,
      KubeContainerWaiting,
      "The sandbox of transcoder cannot be created. plugin aws-cni failed (add): failed to assign an IP address to container.",
    ]
  - [
      pm-wal,
      volume-filling,
      StatefulSet/crm/postgres,
      KubePersistentVolumeFillingUp,
      "The volume of postgres-0 will be full in 5 hours. pg_wal holds 182Gi, and slot cdc_contacts has been inactive for six days.",
    ]
  - [
      pm-conns,
      ~,
      Deployment/travel/fares,
      HighErrorRate,
      "The database refuses connections of fares. FATAL: sorry, too many clients already, since fares grew from 8 to 35 replicas.",
    ]
  - [
      pm-rebalance,
      ~,
      Deployment/logistics/tracking-consumer,
      KafkaConsumerLag,
      "tracking-consumer falls behind its topic. CommitFailedException: consumer poll timeout has expired, and it rejoins the group every five minutes.",
    ]
  - [
      pm-poison,
      app-crash,
      Deployment/docs/pdf-worker,
      KubePodCrashLooping,
      "pdf-worker crashes on the same delivery after each restart. JSONDecodeError on message 7f3a, with redelivered=true.",
    ]
  - [
      pm-clock,
      ~,
      Deployment/edge/auth-proxy,
      HighErrorRate,
      "auth-proxy rejects tokens on worker-2 alone. It logs: token used before issued. The time of that node is 190 s behind.",
    ]
  - [
      pm-vault,
      init-container-failing,
      Deployment/hr/payroll,
      KubePodNotReady,
      "Init container vault-agent-init of payroll does not finish. error authenticating: Code: 503. Vault is sealed.",
    ]
  - [
      pm-iam,
      credentials-rejected,
      CronJob/bi/archive-upload,
      KubeJobFailed,
      "AWS rejects the credentials of archive-upload. AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity, since its serviceAccountName changed.",
    ]
  - [
      pm-shards,
      ~,
      Deployment/logging/logstash,
      HighErrorRate,
      "logstash cannot write its events. cluster_block_exception: disk usage exceeded flood-stage watermark, index has read-only-allow-delete block.",
    ]
search:
  - [pm-dns, ~, ~, ~, "intermittent dns timeouts"]
  - [pm-502, ~, ~, ~, "bad gateway during rolling deploy"]
  - [pm-finalizer, ~, ~, ~, "ns stuck terminating"]
  - [pm-etcd, ~, ~, ~, "mvcc database space exceeded"]
  - [pm-upload, ~, ~, ~, "request entity too large nginx"]
  - [pm-replica, ~, ~, ~, "mysql replication lag"]
  - [pm-nat, ~, ~, ~, "snat port exhaustion"]
  - [pm-lock, ~, ~, ~, "migration blocking queries table locked"]
  - [fd-proxy, ~, ~, ~, "haproxy ulimit nofile"]
  - [pull-ledger, ~, ~, ~, "imagepullbackoff 401"]
  - [cpu-trainer, ~, ~, ~, "gpu job pending"]
  - [full-kafka, ~, ~, ~, "kafka broker out of disk"]
unrelated:
  - [
      ~,
      app-crash,
      Deployment/maps/tile-server,
      KubePodCrashLooping,
      "tile-server crashes with a signal. SIGILL in libgeos, which uses AVX-512 instructions. Exit code 132.",
    ]
  - [
      ~,
      app-crash,
      Deployment/legal/e-sign,
      KubePodCrashLooping,
      "e-sign crashes at start. Its licence allows 50 seats, and 53 are registered.",
    ]
  - [
      ~,
      job-failed,
      CronJob/marketing/sitemap,
      KubeJobFailed,
      "Job sitemap failed. Its validator refuses a file of more than 50000 URLs.",
    ]
  - [
      ~,
      job-failed,
      CronJob/hr/roster-sync,
      KubeJobFailed,
      "Job roster-sync failed. The assertion that a day has 24 hours broke at the end of daylight saving.",
    ]
  - [
      ~,
      ~,
      StatefulSet/graph/neo4j,
      KubePodNotReady,
      "No node matches the affinity of neo4j. It requires the label cpu-generation=icelake, which no node carries.",
    ]
  - [
      ~,
      ~,
      Deployment/support/helpdesk,
      KubeDeploymentRolloutStuck,
      "The rollout of helpdesk is paused. spec.paused has been true for two days, so revision 12 has no pods.",
    ]
  - [
      ~,
      ~,
      Node//worker-7,
      KubeNodeNotReady,
      "Node worker-7 is not ready. The kernel panicked after an uncorrectable ECC error in DIMM B2.",
    ]
  - [
      ~,
      ~,
      Deployment/games/leaderboard,
      HighLatency,
      "leaderboard answers slowly. A regular expression backtracks on nicknames with many emoji.",
    ]
  - [
      ~,
      ~,
      Deployment/geo/address-lookup,
      HighErrorRate,
      "address-lookup calls an API that was retired. The vendor answers 410 Gone for /v1/geocode.",
    ]
  - [
      ~,
      flux-kustomization-failed,
      Kustomization/flux-system/tenants,
      FluxReconciliationFailure,
      "Kustomization tenants cannot be built. Two of its files declare the same LimitRange: may not add resource with an already registered id.",
    ]
  - [~, ~, CronJob/ops/cost-summary, ~, "CronJob cost-summary has not run for a week. It is suspended."]
  - [
      ~,
      ~,
      Deployment/iot/mqtt-bridge,
      KubePodCrashLooping,
      "Container mqtt-bridge exits with code 0 at once. Its entrypoint sends the daemon to the background.",
    ]
  - [
      ~,
      ~,
      StatefulSet/monitoring/alertmanager,
      AlertmanagerFailedToSendAlerts,
      "alertmanager cannot notify Slack. The channel of its receiver was archived: channel_is_archived.",
    ]
  - [
      ~,
      ~,
      Deployment/shop/checkout,
      HighErrorRate,
      "checkout rounds totals in yen wrongly. It sends two decimals for a currency that has none, and the tax check refuses them.",
    ]
  - [~, ~, ~, ~, "cors preflight failing safari"]
  - [~, ~, ~, ~, "kubectl exec terminal garbled"]
  - [~, ~, ~, ~, "grafana dashboard wrong timezone"]
  - [~, ~, ~, ~, "kafka avro schema incompatible"]
  - [~, ~, ~, ~, "postgres integer sequence overflow"]
  - [~, ~, ~, ~, "cluster autoscaler not removing empty nodes"]
