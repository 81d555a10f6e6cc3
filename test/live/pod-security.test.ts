import { afterAll, expect, test } from 'vitest';
import { podSecurity } from '../../src/fleet/audit/checks/pod-security.ts';
import { baselineCases, rulesBrokenBy } from '../../src/fleet/audit/checks/testing/baseline-cases.ts';
import { audited } from '../../src/fleet/audit/checks/testing/posture.ts';
import { createNamespace, deleteNamespace, kubectl, run, until } from './testing/lab.ts';

/** How admission names each control. */
const refusals = {
  'added-capabilities': /non-default capabilities/,
  'apparmor-unconfined': /forbidden AppArmor profile/,
  'host-namespace': /host namespaces/,
  'host-path-volume': /hostPath volumes/,
  'host-port': /hostPort \(/,
  'host-probe': /probe or lifecycle host/,
  'host-process': /hostProcess \(/,
  'privileged-container': /privileged \(/,
  'proc-unmasked': /procMount \(/,
  'seccomp-unconfined': /seccompProfile \(/,
  'selinux-options': /seLinuxOptions \(/,
  'unsafe-sysctl': /forbidden sysctls/,
};

let namespace;

afterAll(() => deleteNamespace(namespace));

/** What a server-side dry run says on stderr: nothing if it admits all of the pods. */
function complaints(items) {
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  return run('kubectl', ['-n', namespace, 'create', '--dry-run=server', '--validate=false', '-f', '-'], list).then(
    () => '',
    (error) => error.message,
  );
}

test("the audit and the API server's admission find the same controls broken in every pod", async () => {
  const pods = baselineCases.map(({ pod }) => pod);
  namespace = await createNamespace('baseline');
  await kubectl(namespace, 'label', 'namespace', namespace, 'pod-security.kubernetes.io/enforce=baseline');
  await until('admission to see the label', () => complaints([baselineCases.find(({ rules }) => rules.length).pod]));
  const lines = (await complaints(pods)).split('\n').filter((line) => line.includes('case-'));
  expect(lines.filter((line) => !line.includes('violates PodSecurity'))).toEqual([]);

  const refusedFor = ({ metadata }) => {
    const line = lines.find((each) => each.includes(`"${metadata.name}"`)) ?? '';
    return Object.keys(refusals).filter((id) => refusals[id].test(line));
  };
  const { lapses } = await audited(podSecurity, pods);
  expect(pods.map((pod) => rulesBrokenBy(lapses, pod))).toEqual(pods.map(refusedFor));
  expect(new Set(lapses.map(({ object }) => object.name)).size).toBe(lines.length);
  expect([...new Set(pods.flatMap(refusedFor))].sort()).toEqual(podSecurity.rules.map(({ id }) => id).sort());
});
