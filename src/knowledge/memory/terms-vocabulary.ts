// One line is one notion, in the ways that people, logs and cause ids put it. Commas part the ways, and `|` parts the
// words that can stand in one place. A way's words may be near each other in any order, unless it has a small word
// such as "of" or "in": then they must follow each other.

/** Faults. Two texts that share one are likely to be about the same trouble. */
export const faults = `
oom, oomkill, out of memory, memory kill|exhausted
heap, xmx, jvm memory, gc overhead|pause
leak, memory|rss grow|growth|climb|creep|rise
cpu|cfs throttle|starved|starvation
disk|volume|pvc|storage|filesystem|drive full|fill|filling|pressure|watermark, enospc, nospace, no space, out of disk|space|storage, short of disk, space exceeded
inode
descriptor, fd, ulimit, nofile, emfile, open files, file handles
pid limit|pressure|exhausted, fork bomb, thread limit
certificate|cert|tls|ssl|x509|https expire|expiry|expiration|lapse|renew|renewal, acme, letsencrypt, certbot, cert manager
certificate|cert|ca untrusted|authority|chain|bundle, self signed
mtls, mutual tls, peer authentication
dns, coredns, nxdomain, servfail, ndots, nameserver, getaddrinfo, enotfound, name|hostname resolution|resolve|lookup, no such host
conntrack, connection tracking
ip|ips|address|addresses exhausted|assign|allocate|free, out of ip|ips|addresses, subnet, cidr, ipam
nat, snat, masquerade, ephemeral|source ports
mtu, mss, fragmentation, jumbo, packet size|big|large
network policy, netpol, firewall, security group, egress|traffic deny|block
http502, bad gateway
http504, gateway timeout
http413, body|payload|entity|upload|attachment size|large|big|limit
http429, rate limit, ratelimit, toomanyrequests, too many requests, api|provider|vendor throttle
sigterm, graceful, prestop, pre stop, connection draining
time skew|drift|sync, clock skew|drift|sync|synchronised|synchronized, ntp, chrony, timesyncd, clock wrong|ahead|behind, not yet valid, before issued|nbf, issued in the future, too skewed
credentials|password|authentication|auth reject|fail|wrong|invalid|rotate|expire|stale, http401, unauthorized, unauthenticated
rbac, forbidden, rolebinding, role binding, clusterrole, http403, permission|access denied|missing|lack|lost, not authorized
iam, irsa, sts, assume role, workload|web identity
webhook down|unavailable|timeout|fail|unreachable|outage
pod security, psa, psp, privileged
leader election, lease
finalizer, terminating stuck|namespace|forever, deletion stuck|hang, not|cannot delete|remove, be deleted
spot, preemptible, instance|node|vm|machine reclaim|interruption|preempt
drain, cordon, node maintenance
pdb, disruption budget, eviction block
taint, toleration, tolerate, untolerated
insufficient, unschedulable, no room, not fit, be scheduled, pod|job pending
quota
maxed out, max|maximum|most replicas, autoscaler|hpa ceiling|limit|cap|max|maximum
storage class, storageclass, provisioner, pvc|claim pending|unbound
multi attach, rwo, volume|disk attached|detach
readonly, erofs, read only, not writable
selector, label match|mismatch, no endpoints, empty endpoints
target port, wrong|mismatch port
image|tag|manifest unknown|typo|missing|exist|nonexistent|found, pull backoff
architecture, arch, arm, arm64, aarch64, amd64, graviton, exec format
slow|long start|startup|boot, startup probe, warmup, before it has started
nil|null pointer|reference|dereference, npe
segfault, sigsegv, segmentation
module|package|library|import|dependency missing|found
lock wait|exclusive|contention|timeout|table|held|block, deadlock
pool exhausted|connection|empty|starved, hikari, jdbc connections
max connections, too many connections|clients, connection slots|limit, out of connections, pgbouncer
wal, xlog, binlog, write ahead, replication slot, transaction log
replica|replication|standby|follower|secondary lag|behind|delay|stale
volume|disk|storage|chunks grow|growth
stale, outdated, old data|values|results, out of date
failover, split brain, quorum
consumer|offset|queue lag|backlog|behind, backlog
rebalance, consumer group, poll interval|timeout
poison, dead letter, dlq, redeliver, requeue, message malformed|corrupt|bad|unparseable
stampede, thundering herd, dogpile, cache cold|flush|miss
retry storm|backoff|amplification
maxmemory, key|cache|redis evict
session, logout, logged|signed|kicked out
deadline, job timeout, job timed out
known hosts, knownhosts, host key, ssh
scrape, service monitor, servicemonitor, metrics path|endpoint|missing, target down
cardinality, series explosion|many
eaddrinuse, already in use, port clash|conflict|taken, hostport
loopback, listen|bind|bound localhost
eacces, fsgroup, chown, chmod, file|directory|volume ownership
ephemeral storage, emptydir, empty dir
anti affinity, antiaffinity, topology spread, max skew
volume|pv|disk affinity, volume|pv|disk zone
priority class, priorityclass, priority preempt|evict
concurrency policy, job|cron|cronjob overlap
immutable field|selector`;

/** Parts of a platform. Each can fail in many ways, so sharing one says half as much. */
export const subjects = `
mesh, istio, linkerd, envoy
cni, calico, cilium, flannel, network plugin
vpn, tunnel, ipsec, wireguard, overlay network, vxlan
token, jwt, bearer, oidc, oauth
s3, bucket, gcs, object|blob storage|store
vault, openbao, unseal, secret store|manager
admission, webhook validating|mutating|calling, kyverno, gatekeeper, opa, policy engine
etcd, etcdserver, mvcc
control plane, apiserver
hpa, autoscale, autoscaler, scale up|out
registry, dockerhub, docker hub, ecr, gcr, ghcr, quay, harbor
gpu, nvidia, cuda, accelerator
migration, migrate, schema, ddl, alter table, flyway, liquibase, alembic
backup, dump, snapshot
retention, compaction, compactor, log rotation
gitops, flux, argocd, argo`;

/** Other words for one thing, which by itself names no fault. */
export const synonyms = `
database, db, postgres, postgresql, pg, pq, psql, mysql, mariadb, sql, rds
postgres, postgresql, pg, pq, psql
elasticsearch, opensearch, elastic, lucene
redis, valkey, memcached, cache
queue, message broker, rabbitmq, amqp, sqs, kafka, nats
proxy, ingress, nginx, haproxy, traefik, load balancer, lb, alb, elb
git, repo, repository
helm, chart
websocket, ws
certificate, cert, tls, ssl, x509, https
node, machine, host, vm, instance
disk, volume, pvc, pv, storage, filesystem, file system
memory, ram, mem
config, configuration, configmap
env, environment, variable
password, credentials, creds, secret
login, signin, authentication, auth, authenticate, sso, log|sign in
user, customer, people, everyone, client, visitor
mail, email, smtp, mailer
payment, pay, charge, card
upload, attachment
outbound, outgoing, egress, external
request, call, query
payload, body, response, packet
deploy, release, rollout, upgrade, ship
probe, healthcheck, health check, liveness, readiness, healthz
start, startup, boot, launch
crash, panic, die, crashloop, restart
slow, latency, delay, sluggish, lag, late
hang, hung, stuck, stall, freeze, froze, frozen, block, wedged, timeout, time out
exhaust, deplete, full, fill, ran|run out, saturated, insufficient, lack, shortage
expire, expiry, expiration, lapse, ran out
missing, absent, gone, deleted, not found|exist
reject, refuse, deny, decline, forbidden
lose, losing, lost, loss, drop, vanish, disappear
large, big, huge, oversized
intermittent, random, sporadic, flaky, occasional
overload, overwhelm, swamp, hammer
wrong, invalid, bad, incorrect, malformed, mismatch
fail, failure, error, break, broken
overnight, night, nightly`;
