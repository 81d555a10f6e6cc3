# Written and labelled by a model. The ranking is tuned on these queries. Never change a label to suit a score.
# A row is [precedent, cause, Kind/namespace/name, alert, text]. A precedent is an entry with the same fault.
same:
  - [
      oom-checkout,
      oom-killed,
      Deployment/shop/checkout,
      KubePodCrashLooping,
      "Container checkout ran out of memory. Killed at its limit of 256Mi.",
    ]
  - [
      job-backup,
      job-failed,
      CronJob/data/pg-backup,
      KubeJobFailed,
      "Job pg-backup failed. pg_dump: server version mismatch.",
    ]
  - [
      ready-cart,
      readiness-probe-failing,
      Deployment/shop/cart,
      KubeDeploymentReplicasMismatch,
      "The readiness probe of cart fails. Port 8080: connection refused.",
    ]
  - [
      hpa-api,
      hpa-maxed-out,
      HorizontalPodAutoscaler/edge/public-api,
      KubeHpaMaxedOut,
      "public-api is at its most replicas. It runs 12 of 12.",
    ]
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
      oom-thumbs,
      oom-killed,
      Deployment/media-staging/thumbnailer,
      KubePodCrashLooping,
      "Container thumbnailer ran out of memory. Killed at its limit of 384Mi.",
    ]
  - [
      tag-checkout,
      image-not-found,
      Deployment/shop-eu/checkout,
      KubePodNotReady,
      "The image of checkout does not exist. The registry has no tag 2.19.1-rc: manifest unknown.",
    ]
  - [
      secret-mailer,
      secret-missing,
      Deployment/comms/notifier,
      KubeContainerWaiting,
      "Secret smtp-credentials does not exist. notifier takes SMTP_PASSWORD from it.",
    ]
  - [
      nil-orders,
      app-crash,
      Deployment/shop/orders-v2,
      KubePodCrashLooping,
      "orders-v2 crashes with a panic. nil pointer dereference in discount.ApplyCoupon.",
    ]
  - [
      slow-keycloak,
      slow-start-killed,
      StatefulSet/auth/sso,
      KubePodCrashLooping,
      "sso is killed before it has started. Keycloak needs 120 s, and its liveness probe gives it 30 s.",
    ]
  - [
      pool-orders,
      connection-pool-exhausted,
      Deployment/finance/refunds,
      HighErrorRate,
      "The connection pool of refunds is exhausted. HikariPool-2 - Connection is not available, request timed out after 5000ms.",
    ]
  - [
      rofs-nginx,
      read-only-filesystem,
      Deployment/marketing/landing,
      KubePodCrashLooping,
      "landing writes to a read-only file system. mkdir /var/cache/nginx/proxy_temp failed.",
    ]
  - [
      attach-grafana,
      volume-multi-attach,
      Deployment/observability/grafana,
      KubePodNotReady,
      "The volume of grafana is attached to another node. Multi-Attach error for volume pvc-81c2.",
    ]
  - [
      quota-ci,
      quota-exceeded,
      Deployment/ci-arm/runner,
      KubeDeploymentReplicasMismatch,
      "ResourceQuota compute refuses pods of runner. exceeded quota: requested limits.cpu=2, used 31, limited 32.",
    ]
  - [
      helm-ingress,
      flux-helmrelease-failed,
      HelmRelease/cache/valkey,
      FluxReconciliationFailure,
      "HelmRelease valkey cannot be upgraded. another operation (install/upgrade/rollback) is in progress.",
    ]
  - [
      migrate-accounts,
      init-container-failing,
      Deployment/identity-dev/users,
      KubePodNotReady,
      "Init container db-migrate of users fails. Dirty database version 53. Fix and force version.",
    ]
  - [
      oom-prom,
      oom-killed,
      StatefulSet/observability/prometheus-k8s,
      KubePodCrashLooping,
      "Container prometheus ran out of memory. Killed at its limit of 8Gi while replaying the WAL.",
    ]
  - [
      pull-ledger,
      image-pull-denied,
      Deployment/finance-staging/ledger,
      KubeContainerWaiting,
      "The registry refuses to give the image of ledger. 401 Unauthorized with pull secret regcred.",
    ]
  - [
      key-cart,
      configmap-key-missing,
      Deployment/shop/basket,
      KubeContainerWaiting,
      "ConfigMap basket-config has no key REDIS_URL. It has redis_url.",
    ]
  - [
      module-reco,
      app-crash,
      Deployment/ml-canary/ranker,
      KubePodCrashLooping,
      "ranker crashes at start. ModuleNotFoundError: No module named sklearn.",
    ]
  - [
      live-catalog,
      liveness-probe-failing,
      Deployment/shop-us/catalog,
      KubePodCrashLooping,
      "The liveness probe of catalog fails. GET /healthz answers 404.",
    ]
  - [
      policy-orders,
      network-policy-blocks,
      Deployment/warehouse/picker,
      HighLatency,
      "A NetworkPolicy blocks picker from rabbitmq. deny-all allows no egress to port 5672.",
    ]
  - [
      rbac-operator,
      rbac-denied,
      Deployment/ops/snapshot-controller,
      KubePodCrashLooping,
      "snapshot-controller may not get leases. error retrieving resource lock: leases.coordination.k8s.io is forbidden.",
    ]
  - [
      class-redis,
      storage-class-missing,
      StatefulSet/queue/nats,
      KubePodNotReady,
      "StorageClass fast-ssd does not exist. The claim data-nats-0 stays Pending.",
    ]
  - [
      throttle-pricing,
      cpu-throttled,
      Deployment/shop-eu/pricing-api,
      HighLatency,
      "pricing-api is throttled at its CPU limit. 64% of periods are throttled at a limit of 250m.",
    ]
  - [
      flux-apps,
      flux-source-failed,
      GitRepository/flux-system/infra,
      FluxReconciliationFailure,
      "Flux cannot fetch GitRepository infra. ssh: handshake failed: knownhosts: key mismatch.",
    ]
  - [
      heap-search,
      heap-exhausted,
      Deployment/search-v2/reindexer,
      KubePodCrashLooping,
      "The heap of reindexer is exhausted. java.lang.OutOfMemoryError: Java heap space at BulkProcessor.add.",
    ]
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
      Certificate/shop/shop-tls,
      CertManagerCertNotReady,
      "Certificate shop-tls has expired. Waiting for HTTP-01 challenge propagation: wrong status code 302.",
    ]
  - [
      pm-conntrack,
      conntrack-exhausted,
      Node//worker-9,
      NodeHighNumberConntrackEntriesUsed,
      "The conntrack table of worker-9 is full. nf_conntrack: table full, dropping packet.",
    ]
  - [
      pm-ips,
      pod-ips-exhausted,
      Deployment/edge/public-api,
      KubePodNotReady,
      "No pod address is left for public-api. aws-cni failed to assign an IP address to container.",
    ]
  - [
      pm-conns,
      errors-in-log,
      Deployment/crm/contacts,
      HighErrorRate,
      "contacts logs errors. pq: FATAL: sorry, too many clients already. remaining connection slots are reserved.",
    ]
  - [
      pm-rebalance,
      work-stalled,
      Deployment/shop/fulfilment,
      KafkaConsumerLag,
      "fulfilment has stopped making progress. consumer poll timeout has expired, leaving group. Attempt to heartbeat failed since group is rebalancing.",
    ]
  - [
      pm-etcd,
      etcd-overloaded,
      ~,
      etcdDatabaseQuotaLowSpace,
      "etcd refuses writes. etcdserver: mvcc: database space exceeded.",
    ]
  - [
      pm-shards,
      errors-in-log,
      Deployment/logging/logstash,
      HighErrorRate,
      "logstash logs errors. cluster_block_exception: disk usage exceeded flood-stage watermark, index has read-only-allow-delete block.",
    ]
  - [
      pm-finalizer,
      deletion-stuck,
      Namespace//preview-412,
      ~,
      "Namespace preview-412 has been deleting for 3 hours. Some content has finalizers remaining: kafka.strimzi.io.",
    ]
  - [
      pm-iam,
      errors-in-log,
      Deployment/data/archiver,
      HighErrorRate,
      "archiver logs errors. AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity on the role, uploading to s3.",
    ]
  - [
      pm-dns,
      dns-lookup-failing,
      Deployment/crm/leads,
      CoreDNSLatencyHigh,
      "leads cannot look up names. lookup api.crm.svc.cluster.local on 10.96.0.10:53: i/o timeout, now and then.",
    ]
  - [
      pm-webhook,
      webhook-unavailable,
      Deployment/web/blog,
      KubeDeploymentReplicasMismatch,
      "An admission webhook does not answer. failed calling webhook validate.kyverno.svc-fail: no endpoints available.",
    ]
  - [
      pm-wal,
      volume-full,
      StatefulSet/data/postgres,
      KubePersistentVolumeFillingUp,
      "The volume of postgres-0 is full. PANIC: could not write to file pg_wal/xlogtemp: No space left on device. Replication slot cdc is inactive.",
    ]
  - [
      pm-lock,
      errors-in-log,
      Deployment/crm/deals,
      HighLatency,
      "deals logs errors. process 812 still waiting for AccessExclusiveLock on relation deals. statement: ALTER TABLE deals ADD COLUMN.",
    ]
  - [
      pm-poison,
      app-crash,
      Deployment/comms/sms-worker,
      KubePodCrashLooping,
      "sms-worker crashes. JSONDecodeError while handling message 9f2 from the queue, redelivered=true, delivery count 4112.",
    ]
  - [
      pm-stripe,
      rate-limited,
      Deployment/finance/payments,
      HighErrorRate,
      "payments is being rate limited. POST /v1/charges: 429 Too Many Requests, retrying at once.",
    ]
  - [
      pm-vault,
      init-container-waiting,
      Deployment/hr/portal,
      KubePodNotReady,
      "Init container vault-agent-init of portal keeps waiting. Code: 503. Vault is sealed.",
    ]
  - [
      pm-upload,
      errors-in-log,
      Deployment/edge/ingress-nginx,
      High4xxRate,
      "ingress-nginx logs errors. client intended to send too large body: 5242880 bytes, POST /attachments.",
    ]
  - [
      pm-mtls,
      dependency-unreachable,
      Deployment/legacy/erp-bridge,
      HighErrorRate,
      "erp-bridge cannot reach inventory. read: connection reset by peer, since PeerAuthentication default went PERMISSIVE -> STRICT.",
    ]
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
  - [pm-redis, ~, ~, ~, users losing their sessions]
  - [pm-502, ~, ~, ~, bad gateway errors during deploys]
  - [pm-clock, ~, ~, ~, time skew breaks token validation]
  - [pm-spot, ~, ~, ~, preemptible nodes taken away]
  - [pm-replica, ~, ~, ~, replication lag stale reads]
  - [hub-limit, ~, ~, ~, docker hub rate limit]
  - [pdb-zk, ~, ~, ~, node drain hangs]
  - [creds-billing, ~, ~, ~, billing cannot log in to its database after password rotation]
  - [arch-report, ~, ~, ~, amd64 image on arm nodes]
  - [full-kafka, ~, ~, ~, kafka broker out of disk]
  - [pm-mtu, ~, ~, ~, big payloads time out over the tunnel but ping works]
  - [pm-stampede, ~, ~, ~, cache stampede overloads the database]
  - [pm-nat, ~, ~, ~, snat port exhaustion]
  - [pm-cert, ~, ~, ~, expired ssl cert]
  - [leak-gateway, ~, ~, ~, websocket server leaking memory]
  - [fd-proxy, ~, ~, ~, ulimit too low on the proxy]
  - [selector-web, ~, ~, ~, storefront has no endpoints because labels do not match]
  - [job-export, ~, ~, ~, month end invoicing timed out]
  - [cpu-trainer, ~, ~, ~, training job pending for lack of GPUs]
  - [disk-node, ~, ~, ~, pods evicted because the node disk is full]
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
      Deployment/hr/payroll,
      KubePodCrashLooping,
      "payroll crashes at start. ArgumentError: invalid byte sequence in UTF-8, in holidays.rb.",
    ]
  - [
      ~,
      app-crash,
      Deployment/maps/tiler,
      KubePodCrashLooping,
      "tiler crashes. Segmentation fault in libgdal, exit code 139.",
    ]
  - [
      ~,
      job-failed,
      CronJob/seo/sitemap,
      KubeJobFailed,
      "Job sitemap failed. XMLSyntaxError: mismatched tag at line 40.",
    ]
  - [~, errors-in-log, Deployment/travel/booking, HighErrorRate, "booking logs errors. Unknown currency code XCG."]
  - [
      ~,
      port-in-use,
      Deployment/games/lobby,
      KubePodCrashLooping,
      "The port of lobby is taken. listen tcp :9090: bind: address already in use.",
    ]
  - [~, cronjob-suspended, CronJob/legal/purge, ~, "CronJob purge is suspended. It has not run for 12 days."]
  - [
      ~,
      ingress-class-missing,
      Ingress/wiki/wiki,
      ~,
      "IngressClass contour does not exist. No controller serves Ingress wiki.",
    ]
  - [
      ~,
      gpu-overheating,
      Node//gpu-2,
      GpuTemperatureHigh,
      "A GPU of gpu-2 is overheating. It is at 94 C and has slowed its clock.",
    ]
  - [
      ~,
      priority-class-missing,
      Deployment/iot/collector,
      KubeDeploymentReplicasMismatch,
      "PriorityClass urgent does not exist. Pods of collector cannot be created.",
    ]
  - [
      ~,
      lifecycle-hook-failing,
      Deployment/cms/editor,
      KubePodCrashLooping,
      "The postStart hook of editor fails. /bin/warm.sh exited with 127.",
    ]
  - [
      ~,
      scaled-to-zero,
      Deployment/support/chatbot,
      HighErrorRate,
      "chatbot is scaled to zero. Its replicas went from 3 to 0.",
    ]
  - [
      ~,
      argocd-comparison-error,
      Application/argocd/tenants,
      ArgoAppNotSynced,
      "Argo CD cannot render tenants. kustomize build: overlays/prod: no such file or directory.",
    ]
  - [
      ~,
      topology-spread-unsatisfiable,
      StatefulSet/geo/locator,
      KubePodNotReady,
      "locator cannot be spread. 0/5 nodes are available: 5 didn't match pod topology spread constraints.",
    ]
  - [
      ~,
      config-value-wrong,
      Deployment/ads/bidder,
      KubePodCrashLooping,
      "bidder rejects the value of LOG_LEVEL. It exits with: unknown level verbose.",
    ]
  - [
      ~,
      rule-invalid,
      PrometheusRule/sre/slo,
      PrometheusRuleFailures,
      "Rule BudgetBurn cannot be evaluated. many-to-many matching not allowed.",
    ]
  - [~, ~, ~, ~, android push notifications arrive twice]
  - [~, ~, ~, ~, cron ran at the wrong hour after daylight saving]
  - [~, ~, ~, ~, cors preflight rejected]
  - [~, ~, ~, ~, terraform state drift]
  - [~, ~, ~, ~, zombie processes in a pod]
  - [
      ~,
      app-crash,
      Deployment/edu/quiz,
      KubePodCrashLooping,
      "quiz crashes at start. RangeError: Maximum call stack size exceeded, in router.js.",
    ]
  - [
      ~,
      app-crash,
      Deployment/fleet/router,
      KubePodCrashLooping,
      "router crashes. AssertionError: graph has a negative cycle.",
    ]
  - [
      ~,
      job-failed,
      CronJob/i18n/translations,
      KubeJobFailed,
      "Job translations failed. msgfmt: duplicate message definition in de.po.",
    ]
  - [
      ~,
      errors-in-log,
      Deployment/print/labels,
      HighErrorRate,
      "labels logs errors. Font DejaVuSans could not be found.",
    ]
  - [
      ~,
      bad-command,
      Deployment/lab/notebook,
      KubePodCrashLooping,
      "The command of notebook does not exist. jupyterr: executable file not found in $PATH.",
    ]
  - [
      ~,
      rollout-paused,
      Deployment/events/tickets,
      KubeDeploymentGenerationMismatch,
      "The rollout of tickets is paused. spec.paused has been true for 2 days.",
    ]
  - [
      ~,
      reference-grant-missing,
      HTTPRoute/partners/feed,
      ~,
      "No ReferenceGrant lets HTTPRoute feed use a Service in another namespace. RefNotPermitted.",
    ]
  - [~, gpu-fault, Node//gpu-7, GpuXidError, "A GPU of gpu-7 has failed. Xid 79: it has fallen off the bus."]
  - [
      ~,
      runtime-class-missing,
      Deployment/sandbox/evaluator,
      KubeDeploymentReplicasMismatch,
      "RuntimeClass gvisor does not exist. Pods of evaluator cannot be created.",
    ]
  - [
      ~,
      listens-on-loopback,
      Deployment/survey/forms,
      HighErrorRate,
      "forms listens on loopback only. Running on http://127.0.0.1:5000.",
    ]
  - [
      ~,
      cronjob-schedule-invalid,
      CronJob/audit/digest,
      ~,
      "The schedule of digest can never fire. It names 31 February.",
    ]
  - [~, host-rebooting, Node//metal-3, NodeRebooted, "Host metal-3 keeps rebooting. It has started 4 times in an hour."]
  - [
      ~,
      pod-affinity-unsatisfiable,
      Deployment/voice/mixer,
      KubePodNotReady,
      "mixer cannot be placed. 0/3 nodes are available: 3 didn't match pod anti-affinity rules.",
    ]
  - [
      ~,
      config-value-wrong,
      Deployment/social/timeline,
      KubePodCrashLooping,
      "timeline rejects the value of LOCALE. It exits with: unsupported locale en_UK.",
    ]
  - [
      ~,
      volume-mount-failed,
      Deployment/archive/scanner,
      KubeContainerWaiting,
      "A volume of scanner cannot be mounted. mount.nfs: requested NFS version is not supported.",
    ]
  - [~, ~, ~, ~, rounding error in tax totals]
  - [~, ~, ~, ~, feature flag enabled for the wrong customers]
  - [~, ~, ~, ~, grafana dashboard shows the wrong time zone]
  - [~, ~, ~, ~, kubectl version skew warning]
  - [~, ~, ~, ~, bots scraping product pages]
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
