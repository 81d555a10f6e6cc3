/** The ids in docs/causes.md. A test keeps the two equal. */
export const knownCauses: readonly string[] = `
admission-denied alert-data-missing alert-firing alert-recovered alert-unconfirmed api-server-overloaded
apiservice-unavailable app-crash argocd-comparison-error argocd-degraded argocd-out-of-sync argocd-sync-failed
awaiting-capacity bad-command capacity-taken certificate-expired certificate-expiring cluster-dns-misconfigured
cni-failing config-value-wrong configmap-content-wrong configmap-key-missing configmap-missing
connection-pool-exhausted conntrack-exhausted container-exits container-not-created cpu-throttled
credentials-rejected cronjob-blocked cronjob-missed-schedule cronjob-schedule-invalid cronjob-suspended
csi-driver-missing custom-resource-failing daemonset-no-nodes degrading-trend deletion-stuck dependency-address-wrong
dependency-unreachable descriptors-exhausted dns-lookup-failing dns-policy-wrong ephemeral-storage-exceeded
error-burst errors-in-log etcd-overloaded evicted external-name-wrong flux-helmrelease-failed
flux-kustomization-failed flux-source-failed gateway-class-missing gateway-not-ready gpu-fault gpu-overheating
health-check-failing heap-exhausted host-port-taken host-rebooting hpa-maxed-out hpa-metrics-unavailable
hpa-request-missing hpa-target-missing image-name-invalid image-not-found image-pull-denied image-pull-failed
image-registry-rate-limited image-registry-unreachable ingress-class-missing ingress-port-missing
ingress-service-missing init-container-failing init-container-waiting insufficient-resources job-deadline-exceeded
job-failed job-sidecar-running kubelet-rejected lifecycle-hook-failing limit-range-violated listens-on-loopback
liveness-probe-failing load-balancer-pending load-beyond-capacity memory-leak model-suggested network-policy-blocks
no-default-storage-class no-matching-volume node-cordoned node-disk-filling node-disk-pressure node-label-removed
node-lost node-memory-pressure node-missing node-network-unavailable node-not-ready node-pid-pressure node-problem
node-selector-mismatch node-tainted oom-killed pdb-blocks-eviction pod-affinity-unsatisfiable pod-creation-refused
pod-ips-exhausted pod-mutated pod-security-denied port-in-use preemption priority-class-missing
provisioner-not-answering provisioning provisioning-failed pvc-lost pvc-missing pvc-unbound quota-exceeded
quota-filling rate-limited rbac-denied read-only-filesystem readiness-probe-failing reference-grant-missing
reference-missing rollout-paused route-backend-down route-not-accepted route-parent-missing route-port-missing
route-service-missing rule-flapping rule-invalid rule-matcher-selects-nothing rule-metric-missing
rule-metric-not-for-target runbook-conclusion runtime-class-missing runtime-handler-missing sandbox-failed
scaled-to-zero scheduler-absent scheduling-gated scrape-misconfigured secret-missing security-context-refused
service-account-missing service-missing service-no-endpoints service-port-changed service-selector-mismatch
service-selects-other-pods service-target-port-wrong sidecar-failing slow-start-killed starting startup-probe-failing
statefulset-rollout-stuck storage-class-missing stranded-on-node target-down topology-spread-unsatisfiable
unschedulable untolerated-taint volume-attach-failed volume-filling volume-full volume-mount-failed
volume-multi-attach volume-placement-conflict volume-reclaim-failed volume-resize-failed webhook-tls-failed
webhook-unavailable work-stalled workload-unavailable wrong-architecture
`
  .trim()
  .split(/\s+/);
