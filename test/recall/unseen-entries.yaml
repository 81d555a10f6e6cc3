# More past incidents, model-labelled: a model wrote them without seeing the ranking. They go with entries.yaml.
# A row is [cause, Kind/namespace/name, alert, title, text]. The key is the entry's fingerprint.
learnt:
  loopback-tiles:
    [
      listens-on-loopback,
      Deployment/maps/tile-server,
      HighErrorRate,
      tile-server listens only on loopback,
      "Its log says: Uvicorn running on http://127.0.0.1:8000, so calls through its Service are refused.",
    ]
  perm-gitea:
    [
      file-permission-denied,
      StatefulSet/devtools/gitea,
      KubePodCrashLooping,
      gitea may not write to its volume,
      "open /data/gitea/conf/app.ini: permission denied. It runs as user 1000 with no fsGroup, and the volume belongs to root.",
    ]
  sidecar-payroll:
    [
      job-sidecar-running,
      CronJob/hr/payroll-sync,
      KubeJobNotCompleted,
      A sidecar keeps Job payroll-sync from finishing,
      "Container sync exited with 0 six hours ago, and cloud-sql-proxy still runs.",
    ]
  zone-clickhouse:
    [
      volume-placement-conflict,
      StatefulSet/analytics/clickhouse,
      KubeStatefulSetReplicasMismatch,
      No node can reach the volume of clickhouse-2,
      "0/9 nodes are available: 9 node(s) had volume node affinity conflict. The volume is in eu-west-1c, which has no node left.",
    ]
  scratch-transcoder:
    [
      ephemeral-storage-exceeded,
      Deployment/video/transcoder,
      KubePodEvicted,
      Pods of transcoder are evicted for their use of local storage,
      "Pod ephemeral local storage usage exceeds the total limit of containers 2Gi. ffmpeg leaves its segments in /tmp.",
    ]
  grant-booking:
    [
      reference-grant-missing,
      HTTPRoute/travel/booking,
      HighErrorRate,
      Route booking may not use a Service in another namespace,
      "ResolvedRefs is False with RefNotPermitted: no ReferenceGrant in reservations admits it, so the Gateway answers 500.",
    ]
  xid-gpu:
    [
      gpu-fault,
      Node//gpu-a100-3,
      GpuXidError,
      A GPU of node gpu-a100-3 has failed,
      "DCGM shows XID 79 on GPU 2: it has fallen off the bus.",
    ]
  immutable-loyalty:
    [
      argocd-sync-failed,
      Application/argocd/loyalty,
      ArgoCDSyncFailed,
      Argo CD cannot sync loyalty,
      "Deployment.apps loyalty is invalid: spec.selector: field is immutable, since the chart changed its labels.",
    ]
  ca-claims:
    [
      certificate-untrusted,
      Deployment/insurance/claims-api,
      HighErrorRate,
      claims-api does not trust the certificate of its peer,
      "x509: certificate signed by unknown authority, for every public HTTPS host, since its image is built from scratch with no CA bundle.",
    ]
  affinity-hub:
    [
      pod-affinity-unsatisfiable,
      Deployment/iot/device-hub,
      KubeDeploymentRolloutStuck,
      The anti-affinity of device-hub leaves no node for its new pod,
      "3 replicas need a node each, there are 3 nodes, and maxUnavailable is 0, so the surge pod stays Pending.",
    ]
imported:
  pm-int-overflow:
    [
      ~,
      ~,
      ~,
      No new shipments could be recorded,
      "The primary key of the tracking table was a 32-bit serial and we used up all 2.1 billion values. Every insert failed until we widened the column to bigint.",
    ]
  pm-grpc-pinning:
    [
      ~,
      ~,
      ~,
      Scaling out did nothing for quote latency,
      "gRPC clients keep one long-lived HTTP/2 connection, so all traffic stayed on the two oldest pods while the new ones sat idle. We moved to a headless Service with round robin in the client.",
    ]
  pm-zombies:
    [
      ~,
      ~,
      ~,
      PDF rendering took down its neighbours,
      "Headless Chrome left defunct children that nobody reaped, until the machine had no process ids left and nothing on it could fork. We now run tini as the entrypoint.",
    ]
  pm-rabbit-alarm:
    [
      ~,
      ~,
      ~,
      Warehouse scanners hung on submit,
      "A forgotten queue with no consumer grew until RabbitMQ hit its memory high watermark and blocked all publishers. We deleted the queue and set a maximum length.",
    ]
  pm-jwks:
    [
      ~,
      ~,
      ~,
      Partner API refused everybody after a key rollover,
      "The identity provider began signing tokens with a new key. Our gateway only read the JWKS at boot, so it answered 401 to valid tokens until it was restarted.",
    ]
  pm-inotify:
    [
      ~,
      ~,
      ~,
      A day of logs missing from the densest hosts,
      "The shipper could not watch any more files once fs.inotify.max_user_watches was used up. Its error spoke of disk space, which misled us. We raised the sysctl in the node image.",
    ]
  pm-shm:
    [
      ~,
      ~,
      ~,
      Model training died after the move to containers,
      "PyTorch data loading workers pass batches through shared memory, and a pod gets only 64 MB of it. Mounting a memory-backed emptyDir at /dev/shm ended the crashes.",
    ]
  pm-dst:
    [
      ~,
      ~,
      ~,
      Subscribers were charged twice in October,
      "The renewal run is scheduled for 02:30 local time, and that hour happened twice when the clocks went back. We now schedule in UTC, and the run is idempotent.",
    ]
  pm-prune:
    [
      ~,
      ~,
      ~,
      A repository tidy-up deleted production workloads,
      "A directory was moved in Git, the application rendered no manifests, and Argo CD's automatic prune removed everything that it managed. We reverted the commit and forbade empty syncs.",
    ]
  pm-waf:
    [
      ~,
      ~,
      ~,
      Editors could not save articles,
      "A managed rule update in the web application firewall took rich text in POST bodies for cross-site scripting and answered 403. We excluded the editor's path from the rule.",
    ]
