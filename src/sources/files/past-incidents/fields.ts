import { type PastField, type PastIncident, pastFields } from '../../../domain/past-incidents.ts';

/** What people call each field, as `keyOf` writes it. Where a record has several, the earliest here wins. */
const names: Record<PastField, string> = {
  title: 'title incidenttitle incidentname headline subject summary incident name problem issue',
  cause: `rootcause rootcauses rootcausesummary rootcauseanalysis rca cause causes underlyingcause probablecause
    rootcauseandtrigger rootcausesandtrigger whyithappened whydidithappen why diagnosis conclusion`,
  fix: `fix fixes fixedby thefix resolution solution remediation remedy mitigation resolutionandrecovery howitwasfixed
    howwefixedit whatfixedit actiontaken actionstaken recovery workaround`,
  symptom: 'symptom symptoms evidence error errormessage whathappened description summary detection impact',
  date: `date incidentdate started startedat start starttime startsat opened openedat occurred occurredat time timestamp
    datetime when created createdat resolved resolvedat`,
  alerts: 'alerts alert alertname alertnames',
  cluster: 'cluster clustername',
  namespace: 'namespace ns',
  kind: 'kind',
  name: `object workload deployment service services servicename affectedservice affectedservices app application
    component resource`,
};

const aliases = pastFields.map((field) => ({ field, keys: names[field].split(/\s+/) }));

/** "2. Root Cause (short):" and `root_cause` are one key. */
export function keyOf(label: string): string {
  return label
    .slice(0, 200)
    .toLowerCase()
    .replace(/\([^()]*\)/g, '')
    .replace('&', 'and')
    .replace(/[^a-z]/g, '');
}

export function isField(label: string, wanted?: PastField): boolean {
  const key = keyOf(label);
  return aliases.some(({ field, keys }) => (wanted ?? field) === field && keys.includes(key));
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.filter((item) => typeof item !== 'object').join(', ');
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}

/** The first of two values under one label wins, and a value fills one field only. */
export function fieldsOf(pairs: readonly (readonly [label: string, value: unknown])[]): PastIncident['fields'] {
  const given = new Map<string, string>();
  for (const [label, value] of pairs) {
    const [key, text] = [keyOf(label), textOf(value)];
    if (text && !given.has(key)) given.set(key, text);
  }
  const fields: PastIncident['fields'] = {};
  for (const { field, keys } of aliases) {
    const key = keys.find((each) => given.has(each));
    if (!key) continue;
    fields[field] = given.get(key);
    given.delete(key);
  }
  return fields;
}
