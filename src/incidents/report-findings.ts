import { createHash } from 'node:crypto';
import type { Traced } from '../diagnose/changes/provenance.ts';
import { shortPath } from '../diagnose/changes/touches.ts';
import { compact } from '../diagnose/collections.ts';
import type { Diagnosis } from '../diagnose/diagnose.ts';
import type { Fault } from '../diagnose/fault.ts';
import { faultKey } from '../diagnose/fault.ts';
import { MINUTE, stamp } from '../diagnose/time.ts';
import { NOT_KNOWN } from '../domain/field-paths.ts';
import type { Ref } from '../domain/objects.ts';
import type { Change, Finding, PathStep, Remedy, ReportObject } from '../domain/report.ts';
import { clip, duration } from '../domain/text.ts';
import type { EvidenceBook } from '../evidence/book.ts';

const MAX_AFFECTED = 100;

export function toFinding(
  { fault, severity, chain, affected, change }: Diagnosis,
  cluster: string,
  book: EvidenceBook,
): Finding {
  const place = ({ namespace, group, kind, name }: Ref): ReportObject => ({ cluster, namespace, group, kind, name });
  const evidence = book.cite(fault.evidence);
  const blamed = change ? toChange(change, fault, place(change.object), book) : null;
  const steps = chain.steps.map(
    (step): PathStep => ({
      object: place(step.fault.object),
      link: step.lead.link,
      evidence: book.cite(step.lead.evidence ?? step.fault.evidence.slice(0, 2)),
    }),
  );
  return {
    fingerprint: createHash('sha256')
      .update(`${cluster} ${faultKey(fault)}`)
      .digest('hex')
      .slice(0, 16),
    severity,
    cause: fault.cause,
    confidence: fault.confidence,
    origin: 'analyzer',
    object: place(fault.object),
    affected: affected.slice(0, MAX_AFFECTED).map(({ object, symptom }) => ({ ...place(object), symptom })),
    path: [...steps, { object: place(fault.object), link: fault.symptom, evidence }],
    title: fault.title,
    explanation: fault.explanation,
    change: blamed,
    evidence: [...new Set([...evidence, ...(blamed?.evidence ?? [])])],
    remedy: change && !change.unproven ? undoing(change, fault.remedy) : fault.remedy,
  };
}

function toChange(blame: Traced, { since }: Fault, object: ReportObject, book: EvidenceBook): Change {
  const delay = since === undefined ? undefined : since - blame.at;
  const onset =
    delay === undefined || delay < -MINUTE ? 'Follows' : delay < 5000 ? 'Began with' : `Began ${duration(delay)} after`;
  const details = compact([stamp(blame.at), blame.author && `by ${blame.author}`, blame.origin]);
  return {
    at: stamp(blame.at),
    object,
    via: blame.via,
    revision: blame.revision ?? null,
    author: blame.author ?? null,
    ...(blame.commit && { commit: blame.commit }),
    fields: blame.fields,
    summary: `${blame.unproven ? 'May follow from' : onset} ${blame.label} (${details.join(', ')})`,
    evidence: book.cite(blame.evidence),
  };
}

/** Taking back a known change is the quickest and safest fix, so it comes first. */
function undoing({ fields, label, undo, revert }: Traced, remedy: Remedy): Remedy {
  const [field] = fields;
  const old = fields.length === 1 && field?.from !== NOT_KNOWN ? (field?.from ?? '') : '';
  const simple = old !== '' && old.length <= 80 && !old.includes('[redacted');
  if (!simple && !undo && !revert) return remedy;
  const restore = `Restore ${shortPath(field?.path ?? '')} to ${clip(old)}${undo ? ', or roll back' : ''}.`;
  const step = revert ?? (simple ? restore : `Undo ${label}.`);
  const sameAdvice = simple && remedy.summary.includes(old);
  const otherwise = `${remedy.summary.charAt(0).toLowerCase()}${remedy.summary.slice(1)}`;
  // Under GitOps, a command that writes would be synced away.
  const commands = remedy.commands.filter((command) => !revert || / (get|describe|logs) /.test(command));
  return {
    ...remedy,
    summary: sameAdvice ? step : `${step} If the change was meant, ${otherwise}`,
    commands: undo ? [undo] : commands,
  };
}
