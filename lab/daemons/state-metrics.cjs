// A STAND-IN for kube-state-metrics, not the real program. It lists objects from the
// real API server at each scrape and serves a subset of the same metric names and labels.
// Usage: state-metrics.cjs API_URL CA_FILE TOKEN_FILE HOST PORT
const fs = require('node:fs');
const http = require('node:http');
const https = require('node:https');

const [api, caFile, tokenFile, host, port] = process.argv.slice(2);
const agent = new https.Agent({ ca: fs.readFileSync(caFile), keepAlive: true });
const headers = { authorization: `Bearer ${fs.readFileSync(tokenFile, 'utf8')}` };

async function list(path) {
  const res = await new Promise((resolve, reject) =>
    https
      .get(`${api}${path}?resourceVersion=0`, { agent, headers, signal: AbortSignal.timeout(4000) }, resolve)
      .on('error', reject),
  );
  const chunks = [];
  for await (const chunk of res) chunks.push(chunk);
  if (res.statusCode !== 200) throw new Error(`${path}: HTTP ${res.statusCode}`);
  return JSON.parse(Buffer.concat(chunks)).items;
}

const SUFFIX = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
};
function quantity(q) {
  if (q === undefined) return undefined;
  const [, number, suffix] = /^(.*?)([a-zA-Z]*)$/.exec(q);
  return Number(number) * (SUFFIX[suffix] ?? 1);
}
const seconds = (time) => (time ? Date.parse(time) / 1000 : undefined);
const snake = (s) => s.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`);

// In all of these, put(name, value, labels) adds one sample; an undefined value adds none.
function oneOf(put, name, label, all, actual, more) {
  for (const v of all) put(name, v === actual, { ...more, [label]: v });
}
const truth = (put, name, label, c, more) =>
  c && oneOf(put, name, label, ['true', 'false', 'unknown'], c.status.toLowerCase(), more);
function conditions(put, status) {
  for (const c of status.conditions ?? []) truth(put, 'status_condition', 'status', c, { condition: c.type });
}
const condition = (status, type) => status.conditions?.find((c) => c.type === type);
function resources(put, name, amounts, more) {
  for (const [resource, q] of Object.entries(amounts ?? {})) {
    const unit = resource === 'cpu' ? 'core' : /memory|storage|hugepages/.test(resource) ? 'byte' : 'integer';
    put(name, quantity(q), { ...more, resource: resource.replace(/\W/g, '_'), unit });
  }
}
function owners(put, metadata) {
  for (const o of metadata.ownerReferences ?? [{}]) {
    put('owner', 1, { owner_kind: o.kind, owner_name: o.name, owner_is_controller: o.controller });
  }
}

const KINDS = {
  pod: [
    '/api/v1/pods',
    (put, { metadata, spec, status }) => {
      const owner = metadata.ownerReferences?.[0];
      put('info', 1, {
        node: spec.nodeName,
        host_ip: status.hostIP,
        pod_ip: status.podIP,
        host_network: !!spec.hostNetwork,
        created_by_kind: owner?.kind,
        created_by_name: owner?.name,
      });
      owners(put, metadata);
      put('start_time', seconds(status.startTime));
      oneOf(put, 'status_phase', 'phase', ['Pending', 'Running', 'Succeeded', 'Failed', 'Unknown'], status.phase);
      oneOf(
        put,
        'status_reason',
        'reason',
        ['Evicted', 'NodeAffinity', 'NodeLost', 'Shutdown', 'UnexpectedAdmissionError'],
        status.reason,
      );
      truth(put, 'status_ready', 'condition', condition(status, 'Ready'));
      truth(put, 'status_scheduled', 'condition', condition(status, 'PodScheduled'));
      if (condition(status, 'PodScheduled')?.status === 'False') put('status_unschedulable', 1);
      for (const [prefix, specs, statuses] of [
        ['container', spec.containers, status.containerStatuses],
        ['init_container', spec.initContainers, status.initContainerStatuses],
      ]) {
        for (const c of specs ?? []) {
          for (const kind of ['requests', 'limits'])
            resources(put, `${prefix}_resource_${kind}`, c.resources?.[kind], {
              container: c.name,
              node: spec.nodeName,
            });
        }
        for (const c of statuses ?? []) {
          const one = (name, value, more) => put(`${prefix}_${name}`, value, { container: c.name, ...more });
          const last = c.lastState?.terminated;
          one('info', 1, {
            image: c.image,
            image_spec: specs.find((s) => s.name === c.name)?.image,
            image_id: c.imageID,
            container_id: c.containerID,
          });
          one('status_ready', c.ready);
          one('status_restarts_total', c.restartCount);
          for (const state of ['running', 'waiting', 'terminated']) {
            one(`status_${state}`, !!c.state?.[state]);
            if (c.state?.[state]?.reason) one(`status_${state}_reason`, 1, { reason: c.state[state].reason });
          }
          if (last) one('status_last_terminated_reason', 1, { reason: last.reason });
          one('status_last_terminated_exitcode', last?.exitCode);
          one('status_last_terminated_timestamp', seconds(last?.finishedAt));
        }
      }
    },
  ],
  deployment: [
    '/apis/apps/v1/deployments',
    (put, { metadata, spec, status }) => {
      put('spec_replicas', spec.replicas);
      put('spec_paused', !!spec.paused);
      put('metadata_generation', metadata.generation);
      put('status_observed_generation', status.observedGeneration ?? 0);
      put('status_replicas', status.replicas ?? 0);
      for (const s of ['ready', 'available', 'unavailable', 'updated'])
        put(`status_replicas_${s}`, status[`${s}Replicas`] ?? 0);
      conditions(put, status);
    },
  ],
  replicaset: [
    '/apis/apps/v1/replicasets',
    (put, { metadata, spec, status }) => {
      owners(put, metadata);
      put('spec_replicas', spec.replicas);
      put('status_replicas', status.replicas ?? 0);
      put('status_ready_replicas', status.readyReplicas ?? 0);
    },
  ],
  statefulset: [
    '/apis/apps/v1/statefulsets',
    (put, { spec, status }) => {
      put('replicas', spec.replicas);
      put('status_replicas', status.replicas ?? 0);
      for (const s of ['ready', 'available', 'current', 'updated'])
        put(`status_replicas_${s}`, status[`${s}Replicas`] ?? 0);
    },
  ],
  daemonset: [
    '/apis/apps/v1/daemonsets',
    (put, { status }) => {
      for (const s of [
        'desiredNumberScheduled',
        'currentNumberScheduled',
        'updatedNumberScheduled',
        'numberReady',
        'numberAvailable',
        'numberUnavailable',
        'numberMisscheduled',
      ])
        put(`status_${snake(s)}`, status[s] ?? 0);
    },
  ],
  job: [
    '/apis/batch/v1/jobs',
    (put, { metadata, spec, status }) => {
      put('info', 1);
      owners(put, metadata);
      put('spec_completions', spec.completions);
      put('status_active', status.active ?? 0);
      put('status_succeeded', status.succeeded ?? 0);
      put('status_failed', status.failed ?? 0, { reason: condition(status, 'Failed')?.reason });
      put('status_start_time', seconds(status.startTime));
      put('status_completion_time', seconds(status.completionTime));
      truth(put, 'failed', 'condition', condition(status, 'Failed'));
      truth(put, 'complete', 'condition', condition(status, 'Complete'));
    },
  ],
  node: [
    '/api/v1/nodes',
    (put, { spec, status }) => {
      put('info', 1, {
        kubelet_version: status.nodeInfo?.kubeletVersion,
        kernel_version: status.nodeInfo?.kernelVersion,
        container_runtime_version: status.nodeInfo?.containerRuntimeVersion,
      });
      put('spec_unschedulable', !!spec.unschedulable);
      for (const t of spec.taints ?? []) put('spec_taint', 1, { key: t.key, value: t.value, effect: t.effect });
      resources(put, 'status_capacity', status.capacity);
      resources(put, 'status_allocatable', status.allocatable);
      conditions(put, status);
    },
  ],
  persistentvolumeclaim: [
    '/api/v1/persistentvolumeclaims',
    (put, { spec, status }) => {
      put('info', 1, { storageclass: spec.storageClassName, volumename: spec.volumeName });
      put('resource_requests_storage_bytes', quantity(spec.resources?.requests?.storage));
      oneOf(put, 'status_phase', 'phase', ['Pending', 'Bound', 'Lost'], status.phase);
    },
  ],
};

async function render() {
  const families = new Map([['lab_state_metrics_stand_in', ['lab_state_metrics_stand_in 1']]]);
  await Promise.all(
    Object.entries(KINDS).map(async ([kind, [path, describe]]) => {
      for (const object of await list(path)) {
        const { name, namespace, uid, creationTimestamp } = object.metadata;
        const own = { namespace, [kind === 'job' ? 'job_name' : kind]: name, uid: kind === 'pod' ? uid : undefined };
        const put = (suffix, value, more) => {
          if (value === undefined) return;
          const metric = `kube_${kind}_${suffix}`;
          const labels = Object.entries({ ...own, ...more })
            .filter(([, v]) => v !== undefined)
            .map(([k, v]) => `${k}=${JSON.stringify(String(v))}`);
          if (!families.has(metric)) families.set(metric, []);
          families.get(metric).push(`${metric}{${labels}} ${Number(value)}`);
        };
        put('created', seconds(creationTimestamp));
        describe(put, object);
      }
    }),
  );
  return [...families]
    .map(
      ([name, lines]) =>
        `# HELP ${name} From the lab's stand-in for kube-state-metrics.\n# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n${lines.join('\n')}\n`,
    )
    .join('');
}

// Scrape targets in Prometheus's HTTP discovery format: running pods with the usual annotations.
async function targets() {
  return JSON.stringify(
    (await list('/api/v1/pods')).flatMap(({ metadata, spec, status }) => {
      const note = (key) => metadata.annotations?.[`prometheus.io/${key}`];
      const podPort = note('port') ?? spec.containers[0].ports?.[0]?.containerPort;
      if (note('scrape') !== 'true' || status.phase !== 'Running' || !podPort) return [];
      const job = metadata.labels?.app ?? metadata.labels?.['app.kubernetes.io/name'];
      return [
        {
          targets: [`${status.podIP}:${podPort}`],
          labels: { job, namespace: metadata.namespace, pod: metadata.name, __metrics_path__: note('path') },
        },
      ];
    }),
  );
}

http
  .createServer((req, res) => {
    const [make, type] = req.url === '/targets' ? [targets, 'application/json'] : [render, 'text/plain; version=0.0.4'];
    make().then(
      (text) => res.writeHead(200, { 'content-type': type }).end(text),
      (error) => {
        console.error(error.message);
        res.writeHead(503).end(error.message);
      },
    );
  })
  .listen(Number(port), host);
