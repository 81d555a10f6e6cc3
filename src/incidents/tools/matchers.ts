import type { Matcher } from '../../diagnose/promql/parse.ts';

/** Labels that hold names and codes, which redaction leaves readable anyway. */
const NAMES =
  /^(__name__|(exported_)?(namespace|pod|container|job|service)|service_name|app|cluster|node|deployment|statefulset|daemonset|replicaset|job_name|persistentvolumeclaim|alertname|severity|level|code|status|status_code|method|verb|phase|reason|condition|resource|device|mountpoint|fstype|mode|le|quantile)$/;
const WHOLE_VALUES = /^(\.[*+]|[\w:/ -]*(\|[\w:/ -]*)*)$/;

/** A pattern runs on the server, against what is not redacted, so it could guess a secret a letter at a time. */
export function refuseMatchers(matchers: readonly Matcher[]): string | undefined {
  const probing = matchers.some(
    ({ label, op, value }) => op.endsWith('~') && !NAMES.test(label) && !WHOLE_VALUES.test(value),
  );
  if (!probing) return undefined;
  return 'A pattern is allowed only on labels such as namespace, pod, container, job and code. On others use = or "a|b".';
}
