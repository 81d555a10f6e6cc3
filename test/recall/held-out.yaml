# Written and labelled by a model. This half is tuned on too: blind.yaml is not. Never change a label to suit a score.
# A row is [precedent, cause, Kind/namespace/name, alert, text]. A precedent is an entry with the same fault.
same:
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
moved:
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
postmortem:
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
search:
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
unrelated:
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
