# Written and labelled by a model. Thresholds may be tuned on this half. Never change a label to suit a score.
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
