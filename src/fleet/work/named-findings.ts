import type { Finding } from '../../domain/report.ts';

const mends = /\b(?:fix(?:es|ing)?|mend|repair|resolve|remediate|revert|roll(?:ing)? ?back|undo)\b/i;
/** A person who gives the new value wants that value, and not the one that code would work out. */
const givesValue = /\bto ["'`]?v?\d|\bby (?:setting|adding|removing|changing|using)\b|\w=\w/i;
const sweeping = /\b(?:everything|whatever|what(?:'s| is) (?:broken|wrong|failing)|findings|problems|issues|faults)\b/i;
/** What may stand beside a workload's name in a request to fix whatever is wrong with it. */
const general = new Set(
  `a an the this that it its in on for of to and with via as please can could would you i we want need like me us lookout
  open create raise make send submit draft prepare file put up pr mr pull merge request fix fixes fixing mend repair resolve
  remediate revert roll back rollback undo cluster clusters all every each namespace deploy deployment statefulset daemonset
  cronjob service pod pods workload broken failing failure crash crashes crashing loop crashloop crashloopbackoff restarts
  oom oomkilled outage error errors problem issue last bad change rollout why is what's wrong`.split(/\s+/),
);

function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[a-z\d](?:[a-z\d.-]*[a-z\d])?/g) ?? [];
}

export function asksToMend(request: string): boolean {
  return mends.test(request) && !givesValue.test(request);
}

/** By its id, or in words: `privileged-container`, "privileged containers". */
export function namesCause(request: string, cause: string): boolean {
  return ` ${wordsIn(request).join(' ').replaceAll('-', ' ')} `
    .replace(/s /g, ' ')
    .includes(` ${cause.replaceAll('-', ' ')} `.replace(/s /g, ' '));
}

/** Those that the request is about. "Fix the typo in api's host" is not about api's crash loop. */
export function namedFindings(request: string, findings: readonly Finding[]): Finding[] {
  const words = wordsIn(request);
  const byFingerprint = findings.filter(({ fingerprint }) => words.includes(fingerprint));
  if (byFingerprint.length > 0) return byFingerprint;
  const objectsOf = ({ object, affected }: Finding): Finding['object'][] | Finding['affected'] => [object, ...affected];
  const byObject = findings.filter((finding) => objectsOf(finding).some(({ name }) => words.includes(name)));
  const byCause = findings.filter(({ cause }) => namesCause(request, cause));
  if (byCause.length > 0) return byObject.length > 0 ? byCause.filter((each) => byObject.includes(each)) : byCause;
  const serious = (byObject.length > 0 ? byObject : findings).filter(({ severity }) => severity !== 'info');
  if (sweeping.test(request)) return serious;
  return serious.filter((finding) => {
    const names = objectsOf(finding).flatMap(({ name, namespace }) => [name, namespace]);
    const own = [...names, ...wordsIn(`${finding.cause.replaceAll('-', ' ')} ${finding.title}`)];
    const said = words.filter((word) => !general.has(word) && word !== 's');
    return words.some((word) => names.includes(word)) && said.every((word) => own.includes(word));
  });
}
