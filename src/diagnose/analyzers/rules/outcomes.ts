import type { Alert } from '../../../domain/alerts.ts';
import type { Rule } from '../../../domain/signals.ts';
import { clip, duration } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { compact } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import type { Spell } from '../../promql/backtest.ts';
import { oneLine } from '../../promql/selectors.ts';
import { SECOND } from '../../time.ts';
import { HISTORY, moment, ruleRef } from './queries.ts';
import type { Reboot } from './reboot.ts';
import type { Silence } from './silence.ts';
import type { Values } from './values.ts';

/** What is known of one firing alert. */
export interface Case {
  alert: Alert;
  rule: Rule;
  /** Seconds since the epoch. */
  now: number;
  /** The latest stretch in which the expression was true. */
  spell?: Spell;
  values: Values;
  evidence: Citation[];
}

const placeLabels = ['pod', 'node', 'instance', 'service', 'namespace', 'job'];

function about({
  alert,
  rule,
  values,
  evidence,
}: Case): Pick<Fault, 'object' | 'part' | 'evidence'> & { name: string } {
  const place = placeLabels.map((label) => alert.labels[label]).find(Boolean);
  // There, these labels may be the exporter's own.
  const named = place && !alert.labels.job?.includes('kube-state-metrics');
  return {
    name: `${rule.name}${named ? ` on ${clip(place, 80)}` : ''}`,
    object: ruleRef(rule.name),
    part: alert.fingerprint,
    evidence: [...evidence, ...values.evidence],
  };
}

function ago({ now }: Case, time: number): string {
  return `${moment(time)} (${duration((now - time) * SECOND)} ago)`;
}

function ruleText({ expr }: Rule): string {
  return clip(oneLine(expr), 200);
}

export function stillTrue(known: Case): Fault {
  const { name, ...base } = about(known);
  const { spell, values, now, rule } = known;
  const recent = spell && now - spell.start < HISTORY.seconds - HISTORY.step;
  const since = recent ? `since ${ago(known, spell.start)}` : spell ? `for at least ${HISTORY.text}` : 'until now';
  return {
    ...base,
    cause: 'alert-firing',
    severity: 'warning',
    confidence: 'low',
    title: `${name} is firing${values.headline ? `: the value is ${values.headline}` : ''}`,
    explanation: [`${ruleText(rule)} has been true ${since}.`, ...values.sentences.slice(0, 3)].join(' '),
    symptom: 'is firing',
    since: recent ? spell.start * SECOND : undefined,
    remedy: {
      summary: recent ? `Look for what changed at ${moment(spell.start)}.` : 'Start from the series in the evidence.',
      commands: [],
    },
  };
}

/** Prometheus was not asked, or does not bear the alert out. */
export function unconfirmed(known: Case, why: string): Fault {
  const { name, ...base } = about(known);
  return {
    ...base,
    cause: 'alert-unconfirmed',
    severity: 'info',
    confidence: 'low',
    title: `${name} could not be confirmed`,
    explanation: [`It fires on ${ruleText(known.rule)}, ${why}.`, ...known.values.sentences.slice(0, 3)].join(' '),
    symptom: 'could not be confirmed',
    remedy: { summary: 'Check that Lookout is given the Prometheus that raised the alert.', commands: [] },
  };
}

export function recovered(known: Case, reboot: Reboot | undefined): Fault {
  const { name, ...base } = about(known);
  const { spell, rule, values, alert, now } = known;
  const ended = spell && spell.end <= now + 1 ? spell : undefined;
  const over = ended ? `its condition ended at ${ago(known, ended.end)}` : 'its condition no longer holds';
  return {
    ...base,
    cause: 'alert-recovered',
    severity: 'info',
    confidence: 'high',
    title: reboot
      ? `${alert.labels.instance} rebooted at ${ago(known, reboot.at)} and is up again`
      : `${name} has recovered: ${over}`,
    explanation: compact([
      reboot && `The reboot set off ${rule.name}.`,
      ended &&
        `${ruleText(rule)} was true for ${duration((ended.end - ended.start) * SECOND)}, until ${moment(ended.end)}.`,
      ...values.sentences.slice(0, 2),
      'Its data is still arriving, so this is no gap in scraping.',
    ]).join(' '),
    symptom: 'has recovered',
    evidence: compact([reboot?.evidence, ...base.evidence]),
    remedy: { summary: 'There is nothing to do: the alert will resolve by itself.', commands: [] },
  };
}

export function keepsRebooting(known: Case, { at, times, evidence }: Reboot): Fault {
  const { name, ...base } = about(known);
  return {
    ...base,
    cause: 'host-rebooting',
    severity: 'warning',
    confidence: 'medium',
    title: `${known.alert.labels.instance} keeps rebooting: ${times} times in ${HISTORY.text}`,
    explanation: `It last started at ${ago(known, at)}, which set off ${name}. It is up now, but likely to go down again.`,
    symptom: 'keeps rebooting',
    evidence: [evidence, ...base.evidence],
    remedy: { summary: 'Read its own log from before the last start; check power, heat and watchdogs.', commands: [] },
  };
}

export function silenced(known: Case, { target, lastSeen, evidence }: Silence): Fault {
  const { name, ...base } = about(known);
  return {
    ...base,
    cause: 'alert-data-missing',
    severity: 'warning',
    confidence: 'low',
    title: `${name} only looks over: no data from ${target} since ${ago(known, lastSeen)}`,
    explanation: `${ruleText(known.rule)} returns nothing now, but ${target} has stopped reporting. The fault may still be there, or be worse.`,
    symptom: 'has lost its data',
    since: lastSeen * SECOND,
    evidence: [...evidence, ...base.evidence],
    remedy: { summary: `Check ${target} directly, and get it scraped again.`, commands: [] },
  };
}
