# Past incidents, written and labelled by a model. A row is [cause, Kind/namespace/name, alert, title, text].
# The key is the entry's fingerprint. `learnt` is worded as Lookout words it, `imported` as people do.
learnt:
  oom-checkout:
    [
      oom-killed,
      Deployment/shop/checkout,
      KubePodCrashLooping,
      Container checkout ran out of memory,
      "The kernel killed checkout at its limit of 256Mi while it loaded the price catalogue at start. Exit code 137.",
    ]
  oom-thumbs:
    [
      oom-killed,
      Deployment/media/thumbnailer,
      KubePodCrashLooping,
      Container thumbnailer ran out of memory,
      "Killed at its limit of 512Mi. Its last line was: vips resizing 14000x9000 TIFF.",
    ]
  oom-prom:
    [
      oom-killed,
      StatefulSet/monitoring/prometheus,
      KubePodCrashLooping,
      Container prometheus ran out of memory,
      "Killed at its limit of 4Gi during WAL replay, at segment 812 of 1290.",
    ]
  heap-search:
    [
      heap-exhausted,
      Deployment/search/indexer,
      KubePodCrashLooping,
      The heap of indexer is exhausted,
      "java.lang.OutOfMemoryError: Java heap space in BulkProcessor, with -Xmx512m.",
    ]
  leak-gateway:
    [
      memory-leak,
      Deployment/edge/ws-gateway,
      ContainerMemoryHigh,
      Memory of ws-gateway grows without bound,
      "The working set rose 40Mi an hour at steady traffic. MaxListenersExceededWarning: possible EventEmitter leak.",
    ]
  tag-checkout:
    [
      image-not-found,
      Deployment/shop/checkout,
      KubeDeploymentRolloutStuck,
      The image of checkout does not exist,
      "The registry has no tag 2.14.O of shop/checkout: manifest unknown.",
    ]
  pull-ledger:
    [
      image-pull-denied,
      Deployment/finance/ledger,
      KubePodNotReady,
      The registry refuses to give the image of ledger,
      "The pull secret regcred was rejected: 401 Unauthorized.",
    ]
  hub-limit:
    [
      image-registry-rate-limited,
      DaemonSet/logging/fluent-bit,
      KubeDaemonSetRolloutStuck,
      The registry limits pulls of fluent-bit,
      "toomanyrequests: You have reached your pull rate limit.",
    ]
  arch-report:
    [
      wrong-architecture,
      Deployment/bi/report-builder,
      KubePodCrashLooping,
      The image of report-builder is for another architecture,
      "exec /app/report: exec format error, on arm64 nodes.",
    ]
  secret-mailer:
    [
      secret-missing,
      Deployment/comms/mailer,
      KubeContainerWaiting,
      Secret smtp-credentials does not exist,
      "mailer takes SMTP_PASSWORD from it, so its container cannot be created.",
    ]
  key-cart:
    [
      configmap-key-missing,
      Deployment/shop/cart,
      KubeContainerWaiting,
      ConfigMap cart-config has no key REDIS_URL,
      "The key was renamed to redis_url, and cart still asks for REDIS_URL.",
    ]
  env-checkout:
    [
      config-value-wrong,
      Deployment/shop/checkout,
      KubePodCrashLooping,
      checkout rejects the value of PAYMENT_TIMEOUT,
      "It exits with: time: missing unit in duration 30.",
    ]
  nil-orders:
    [
      app-crash,
      Deployment/shop/orders,
      KubePodCrashLooping,
      orders crashes with a panic,
      "panic: nil pointer dereference in discount.ApplyCoupon, since image 3.2.0.",
    ]
  module-reco:
    [
      app-crash,
      Deployment/ml/recommender,
      KubePodCrashLooping,
      recommender crashes at start,
      "ModuleNotFoundError: No module named sklearn, since the base image changed.",
    ]
  migrate-accounts:
    [
      init-container-failing,
      Deployment/identity/accounts,
      KubePodNotReady,
      Init container migrate of accounts fails,
      "Dirty database version 48. Fix and force version.",
    ]
  live-catalog:
    [
      liveness-probe-failing,
      Deployment/shop/catalog,
      KubePodCrashLooping,
      The liveness probe of catalog fails,
      "GET /healthz answers 404 since the endpoint moved to /livez, so the kubelet restarts it.",
    ]
  slow-keycloak:
    [
      slow-start-killed,
      StatefulSet/identity/keycloak,
      KubePodCrashLooping,
      keycloak is killed before it has started,
      "It needs 95 s to start, and its liveness probe gives it 40 s. It has no startup probe.",
    ]
  ready-cart:
    [
      readiness-probe-failing,
      Deployment/shop/cart,
      KubeDeploymentReplicasMismatch,
      The readiness probe of cart fails,
      "The probe asks port 8080, and the container listens on 3000: connection refused.",
    ]
  selector-web:
    [
      service-selector-mismatch,
      Service/shop/storefront,
      HighErrorRate,
      Service storefront selects no pod,
      "It selects app=storefront, and the pods are labelled app.kubernetes.io/name=storefront.",
    ]
  port-ledger:
    [
      service-target-port-wrong,
      Service/finance/ledger,
      HighErrorRate,
      Service ledger sends to a port that nothing listens on,
      "Its targetPort is 80, and the container listens on 8443.",
    ]
  policy-orders:
    [
      network-policy-blocks,
      Deployment/shop/orders,
      HighErrorRate,
      A NetworkPolicy blocks orders from rabbitmq,
      "default-deny-egress allows nothing to port 5672: dial tcp i/o timeout.",
    ]
  pool-orders:
    [
      connection-pool-exhausted,
      Deployment/shop/orders,
      HighLatency,
      The connection pool of orders is exhausted,
      "HikariPool-1 - Connection is not available, request timed out after 30000ms.",
    ]
  creds-billing:
    [
      credentials-rejected,
      Deployment/finance/billing,
      KubePodCrashLooping,
      The database rejects the credentials of billing,
      "FATAL: password authentication failed for user billing, after Secret billing-db changed.",
    ]
  fd-proxy:
    [
      descriptors-exhausted,
      Deployment/edge/haproxy,
      HighErrorRate,
      haproxy has run out of file descriptors,
      "accept: too many open files, at a limit of 1024.",
    ]
  rbac-operator:
    [
      rbac-denied,
      Deployment/platform/backup-operator,
      KubePodCrashLooping,
      backup-operator may not update leases,
      "leases.coordination.k8s.io is forbidden for its ServiceAccount, so leader election fails.",
    ]
  rofs-nginx:
    [
      read-only-filesystem,
      Deployment/web/docs-site,
      KubePodCrashLooping,
      docs-site writes to a read-only file system,
      "mkdir /var/cache/nginx/client_temp failed, since readOnlyRootFilesystem was set.",
    ]
  full-kafka:
    [
      volume-full,
      StatefulSet/streaming/kafka,
      KubePersistentVolumeFillingUp,
      The volume of kafka-1 is full,
      "No space left on device in the log directory. Topic clickstream has retention.ms=-1.",
    ]
  full-loki:
    [
      volume-filling,
      StatefulSet/logging/loki,
      KubePersistentVolumeFillingUp,
      The volume of loki-0 will be full in 9 hours,
      "Chunks grow 2Gi an hour, and the compactor has retention turned off.",
    ]
  class-redis:
    [
      storage-class-missing,
      StatefulSet/cache/redis,
      KubeStatefulSetReplicasMismatch,
      StorageClass fast-ssd does not exist,
      "The claim data-redis-0 stays Pending, so its pod cannot be scheduled.",
    ]
  attach-grafana:
    [
      volume-multi-attach,
      Deployment/monitoring/grafana,
      KubeDeploymentRolloutStuck,
      The volume of grafana is attached to another node,
      "Multi-Attach error: the claim is ReadWriteOnce, and the rolling update keeps the old pod.",
    ]
  cpu-trainer:
    [
      insufficient-resources,
      Job/ml/trainer,
      KubePodNotReady,
      No node has room for trainer,
      "0/6 nodes are available: 6 Insufficient nvidia.com/gpu. It requests 8, and a node has 4.",
    ]
  taint-etl:
    [
      untolerated-taint,
      Deployment/data/etl-runner,
      KubePodNotReady,
      etl-runner does not tolerate the taint of its nodes,
      "Its pool is tainted dedicated=batch:NoSchedule.",
    ]
  quota-ci:
    [
      quota-exceeded,
      Deployment/ci/runner,
      KubeDeploymentReplicasMismatch,
      ResourceQuota compute refuses pods of runner,
      "exceeded quota: requested limits.cpu=4, used 62, limited 64.",
    ]
  psa-agent:
    [
      pod-security-denied,
      DaemonSet/security/node-agent,
      KubeDaemonSetNotScheduled,
      Pod security refuses pods of node-agent,
      "violates PodSecurity restricted: hostPath volumes, privileged.",
    ]
  hpa-api:
    [
      hpa-maxed-out,
      HorizontalPodAutoscaler/edge/public-api,
      KubeHpaMaxedOut,
      public-api is at its most replicas,
      "It runs 10 of 10 replicas at 190% of its CPU target.",
    ]
  hpa-cart:
    [
      hpa-request-missing,
      HorizontalPodAutoscaler/shop/cart,
      KubeHpaReplicasMismatch,
      The autoscaler of cart cannot compute utilisation,
      "missing request for cpu in container istio-proxy.",
    ]
  throttle-pricing:
    [
      cpu-throttled,
      Deployment/shop/pricing,
      CPUThrottlingHigh,
      pricing is throttled at its CPU limit,
      "78% of periods are throttled at a limit of 200m, and p99 latency tripled.",
    ]
  job-backup:
    [
      job-failed,
      CronJob/data/pg-backup,
      KubeJobFailed,
      Job pg-backup failed,
      "pg_dump: aborting because of server version mismatch: server 16, pg_dump 14.",
    ]
  job-export:
    [
      job-deadline-exceeded,
      CronJob/finance/invoice-export,
      KubeJobFailed,
      Job invoice-export passed its deadline,
      "It was stopped after activeDeadlineSeconds 600, at 71% of the month-end invoices.",
    ]
  pdb-zk:
    [
      pdb-blocks-eviction,
      PodDisruptionBudget/streaming/zookeeper,
      KubePdbNotEnoughHealthyPods,
      The budget of zookeeper allows no eviction,
      "minAvailable is 3 of 3 replicas, so a drain cannot finish.",
    ]
  disk-node:
    [
      node-disk-pressure,
      Node//worker-4,
      KubeNodePressure,
      Node worker-4 is short of disk,
      "The kubelet evicts pods. Image garbage collection failed to free space on imagefs.",
    ]
  flux-apps:
    [
      flux-source-failed,
      GitRepository/flux-system/apps,
      FluxReconciliationFailure,
      Flux cannot fetch GitRepository apps,
      "ssh: handshake failed: knownhosts: key mismatch.",
    ]
  helm-ingress:
    [
      flux-helmrelease-failed,
      HelmRelease/edge/traefik,
      FluxReconciliationFailure,
      HelmRelease traefik cannot be upgraded,
      "another operation (install/upgrade/rollback) is in progress.",
    ]
  scrape-payments:
    [
      scrape-misconfigured,
      ServiceMonitor/finance/payments,
      TargetDown,
      Prometheus scrapes payments at the wrong path,
      "/metrics answers 404. The application serves /actuator/prometheus.",
    ]
imported:
  pm-cert:
    [
      ~,
      ~,
      ~,
      Customers saw browser security warnings,
      "The TLS certificate of the shop ran out on Sunday. cert-manager had failed to renew it for weeks, because the ACME challenge was redirected to the login page.",
    ]
  pm-dns:
    [
      ~,
      ~,
      ~,
      Name resolution brownout,
      "Two CoreDNS replicas could not keep up at peak, and ndots:5 multiplied every query. Lookups timed out at random in all services. We added a node-local cache.",
    ]
  pm-conntrack:
    [
      ~,
      ~,
      ~,
      Packets dropped on busy nodes,
      "The kernel's connection tracking table filled during the sale, and new connections vanished silently. We raised nf_conntrack_max.",
    ]
  pm-webhook:
    [
      ~,
      ~,
      ~,
      Nobody could deploy for an hour,
      "Both Kyverno pods were on a node that was recycled. Its admission webhook fails closed, so the API server rejected every new pod.",
    ]
  pm-ips:
    [
      ~,
      ~,
      ~,
      New pods stuck during scale-up,
      "The VPC subnet had no free addresses left, so the CNI could not give pods an IP. We added a secondary CIDR.",
    ]
  pm-wal:
    [
      ~,
      ~,
      ~,
      Primary database stopped taking writes,
      "An abandoned Debezium replication slot made Postgres keep its write-ahead log until the disk filled. We dropped the slot.",
    ]
  pm-conns:
    [
      ~,
      ~,
      ~,
      Database turned clients away after autoscaling,
      "Forty API replicas with twenty connections each passed max_connections in Postgres. We put PgBouncer in front.",
    ]
  pm-lock:
    [
      ~,
      ~,
      ~,
      Schema change froze ordering,
      "An ALTER TABLE waited for an exclusive lock behind a long analytics query, and all other statements queued behind it. We now set lock_timeout.",
    ]
  pm-redis:
    [
      ~,
      ~,
      ~,
      Everyone was logged out,
      "Redis reached maxmemory and evicted session keys, after a new feature cached whole pages in the same instance.",
    ]
  pm-rebalance:
    [
      ~,
      ~,
      ~,
      Order events delayed by three hours,
      "Slow batches passed max.poll.interval.ms, so the Kafka consumer group rebalanced without end and lag piled up.",
    ]
  pm-poison:
    [
      ~,
      ~,
      ~,
      No emails sent overnight,
      "One malformed message crashed the worker, was put back on the queue and was delivered again forever. We added a dead-letter queue.",
    ]
  pm-clock:
    [
      ~,
      ~,
      ~,
      Logins failed on one machine,
      "chrony had stopped on a node and its clock drifted four minutes, so fresh JWTs were taken as not yet valid.",
    ]
  pm-etcd:
    [
      ~,
      ~,
      ~,
      The control plane went read-only,
      "etcd reached its 2 GB quota, as a controller made millions of objects. We compacted, defragmented and cleared the NOSPACE alarm.",
    ]
  pm-spot:
    [
      ~,
      ~,
      ~,
      Half of capacity vanished at once,
      "The cloud provider reclaimed our spot instances, all of one type, and every replica of the API was on them.",
    ]
  pm-502:
    [
      ~,
      ~,
      ~,
      A burst of 502s at each release,
      "Pods exited on SIGTERM while the load balancer still sent them traffic. A preStop sleep fixed it.",
    ]
  pm-stripe:
    [
      ~,
      ~,
      ~,
      Card payments declined by throttling,
      "Our retries had no backoff, so the payment provider rate limited us with HTTP 429 for 25 minutes.",
    ]
  pm-shards:
    [
      ~,
      ~,
      ~,
      Product search went stale,
      "Elasticsearch passed its flood-stage disk watermark and made all indices read-only, so indexing stopped.",
    ]
  pm-vault:
    [
      ~,
      ~,
      ~,
      Services could not fetch secrets after maintenance,
      "Vault restarted sealed, because its auto-unseal KMS key had been disabled. Agent init containers hung.",
    ]
  pm-mtu:
    [
      ~,
      ~,
      ~,
      Large responses hung between zones,
      "The overlay's MTU was larger than the new VPN link's. Small requests worked and big packets were lost.",
    ]
  pm-upload:
    [
      ~,
      ~,
      ~,
      Customers could not attach files,
      "The ingress controller upgrade reset proxy-body-size to 1m, and uploads got 413.",
    ]
  pm-finalizer:
    [
      ~,
      ~,
      ~,
      A namespace would not go away,
      "The operator was uninstalled before its custom resources, whose finalizers kept the namespace Terminating for days.",
    ]
  pm-stampede:
    [
      ~,
      ~,
      ~,
      Home page down after a cache flush,
      "All keys expired together and every request went to MySQL at once, a thundering herd. We added jitter to the TTLs.",
    ]
  pm-iam:
    [
      ~,
      ~,
      ~,
      Exports lost access to the bucket,
      "The ServiceAccount was renamed, and the IAM role's trust policy still named the old one, so S3 credentials could not be had.",
    ]
  pm-mtls:
    [
      ~,
      ~,
      ~,
      Legacy services cut off by the mesh,
      "Istio was switched to strict mutual TLS, and callers without a sidecar had their connections reset.",
    ]
  pm-replica:
    [
      ~,
      ~,
      ~,
      Users saw old data after saving,
      "A bulk update left the MySQL read replicas twenty minutes behind the primary.",
    ]
  pm-nat:
    [
      ~,
      ~,
      ~,
      Outbound calls failed at random,
      "The NAT gateway ran out of source ports, because a client opened a new connection for each request.",
    ]
