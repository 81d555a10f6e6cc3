import { expect, it } from 'vitest';
import { groupAlerts } from './grouping.ts';
import { firing } from './testing/pipeline.ts';

const ofPod = (pod) => firing({ alertname: 'KubePodNotReady', deployment: '', pod });
const long = 'a-service-whose-name-leaves-too-little-room-for-a';

it.each([
  ['api-7d9f8b6c54-x2x9z', 'Deployment shop/api'],
  ['api-v2-bcdfbcdfb-24567', 'Deployment shop/api-v2'],
  ['db-12', 'StatefulSet shop/db'],
  ['backup-29453760-k8wzt', 'CronJob shop/backup'],
  ['log-shipper-k8wzt', 'Workload shop/log-shipper'],
  [`${long}-7d9f8b6cx2x9z`, `Workload shop/${long}`],
  ['debug-shell', 'Pod shop/debug-shell'],
])('files the pod %s under %s', (pod, subject) => {
  expect(groupAlerts([ofPod(pod)], [{ name: 'prod' }]).map((group) => group.subject)).toEqual([subject]);
});

it.each([
  [{ daemonset: 'agent' }, 'agent-k8wzt'],
  [{ job_name: 'migrate' }, 'migrate-k8wzt'],
  [{ job_name: 'backup-29453700' }, 'backup-29453760-k8wzt'],
  [{ replicaset: 'api-7d9f8b6c54' }, 'api-5b8c7d6f9-x2x9z'],
])('puts an alert about %o with one about the pod %s', (labels, pod) => {
  expect(groupAlerts([firing({ deployment: '', ...labels }), ofPod(pod)], [{ name: 'prod' }])).toHaveLength(1);
});

it('keeps apart namespaces, clusters, and names that were redacted alike', () => {
  const hidden = ['a', 'b'].map((fingerprint) => firing({ namespace: '[redacted-1]' }, { fingerprint }));
  const alerts = [firing({ cluster: 'eu' }), firing({ cluster: 'us' }), firing({ cluster: 'us', namespace: 'b' })];
  expect(groupAlerts([...alerts, ...hidden], [{ name: 'eu' }, { name: 'us' }])).toHaveLength(5);
});
