import { findBuiltIn, refTo } from '../../../domain/kinds.ts';
import { nearest } from '../../../domain/near.ts';
import { groupOf, nameOf, namespaceOf, type Objects, qualifiedName, type Ref, refOf } from '../../../domain/objects.ts';
import { clip, listOf, sentence } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeCommand, citeCondition, citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { type Condition, conditionOf } from '../../conditions.ts';
import { respelling } from '../../edits.ts';
import type { Fault, ObjectAnalyzer } from '../../fault.ts';
import { workloadAt } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { ageOf, MINUTE, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

type Autoscaler = Objects['HorizontalPodAutoscaler'];

export function scaleTargetOf(hpa: Autoscaler): Ref {
  const { apiVersion, kind = '', name = '' } = hpa.spec?.scaleTargetRef ?? {};
  const group = findBuiltIn({ group: 'apps', kind }) && !apiVersion?.includes('.') ? 'apps' : groupOf(apiVersion);
  return { namespace: namespaceOf(hpa), group, kind, name };
}

/** An autoscaler that cannot act, or has run out of room. Resting at its minimum is normal. */
export const autoscaler: ObjectAnalyzer<Autoscaler> = {
  group: 'autoscaling',
  kind: 'HorizontalPodAutoscaler',
  analyze(hpa, world) {
    const [able, active, limited] = ['AbleToScale', 'ScalingActive', 'ScalingLimited'].map((type) =>
      conditionOf(hpa, type),
    );
    if (able?.reason === 'FailedGetScale' || (!able && !active)) return compact([targetMissing(hpa, able, world)]);
    if (active?.status === 'False' && active.reason !== 'ScalingDisabled') return [noMetric(hpa, active, world)];
    const atMost = (hpa.status?.currentReplicas ?? 0) >= (hpa.spec?.maxReplicas ?? 0);
    return limited?.status === 'True' && limited.reason === 'TooManyReplicas' && atMost ? [maxedOut(hpa, limited)] : [];
  },
};

function about(
  hpa: Autoscaler,
  condition: Condition | undefined,
  problem: string,
  fix: string,
): Omit<Fault, 'cause' | 'explanation'> {
  const object = refOf(hpa);
  return {
    object,
    severity: 'warning',
    confidence: 'high',
    title: `Autoscaler ${qualifiedName(object)} cannot scale: ${problem}`,
    symptom: 'cannot scale',
    evidence: [
      condition ? citeCondition(hpa, condition) : citeObject(hpa, { scaleTargetRef: hpa.spec?.scaleTargetRef }),
    ],
    remedy: { summary: fix, commands: [kubectlOn(object, 'describe')] },
    since: timeOf(condition?.lastTransitionTime),
  };
}

function targetMissing(hpa: Autoscaler, condition: Condition | undefined, world: World): Fault | undefined {
  const target = scaleTargetOf(hpa);
  const read = world.find(target);
  const outdated = read.state === 'present' && /" not found$/.test(condition?.message ?? '');
  if (!target.name || outdated || (!condition && read.state !== 'absent')) return undefined;
  const existing = world.optional(() =>
    (['Deployment', 'StatefulSet'] as const).flatMap((kind) => world.list(kind, target.namespace).value ?? []),
  );
  const names = existing.map(nameOf);
  const meantName = names.includes(target.name) ? target.name : nearest(target.name, names);
  const meant = read.value ? undefined : existing.find((each) => nameOf(each) === meantName);
  const problem = `its target ${target.kind} ${target.name} ${read.value ? 'cannot be read' : 'does not exist'}`;
  const fault = about(hpa, condition, problem, 'Correct scaleTargetRef, or delete the autoscaler.');
  const alike = names.includes(target.name) ? [] : existing.filter(({ kind }) => kind === target.kind).map(nameOf);
  return {
    ...fault,
    remedy: { ...fault.remedy, ...respelling(hpa, target.name, alike, (path) => path === 'spec.scaleTargetRef.name') },
    cause: 'hpa-target-missing',
    explanation: `${sentence(`Nothing is being scaled: ${condition?.message ?? problem}`)}${meant ? ` There is a ${meant.kind} ${nameOf(meant)}.` : ''}`,
    touches: touching([/scaleTargetRef/, 2]),
  };
}

/** Utilization is a share of the request, so every container that counts needs one. */
function requestMissing(
  hpa: Autoscaler,
  said: string,
  world: World,
): { resource: string; containers: string[] } | undefined {
  const [, resource, container] = /missing request for (\w+)(?: in container (\S+))?/.exec(said) ?? [];
  const { template, pods } = workloadAt(world, scaleTargetOf(hpa));
  const containers = (pods[0] ?? template)?.spec?.containers ?? [];
  const lacking = (name: string): string[] =>
    containers
      .filter(({ resources }) => !(resources?.requests?.[name] ?? resources?.limits?.[name]))
      .map((each) => each.name ?? '');
  if (resource) return { resource, containers: container ? [container] : lacking(resource) };
  return (hpa.spec?.metrics ?? [])
    .flatMap((metric) => (metric.resource?.target?.type === 'Utilization' && metric.resource.name) || [])
    .map((name) => ({ resource: name, containers: lacking(name) }))
    .find((each) => each.containers.length > 0);
}

function noMetric(hpa: Autoscaler, condition: Condition, world: World): Fault {
  const said = condition.message ?? condition.reason ?? '';
  const target = scaleTargetOf(hpa);
  const quote = sentence(`ScalingActive is False (${condition.reason ?? 'no reason'}): ${clip(said, 400)}`);
  const family = /(custom|external)[. ]metrics/.exec(said)?.[1];
  const api = refTo('APIService', '', `v1beta1.${family ? `${family}.` : ''}metrics.k8s.io`);
  const apiDown =
    /could not find the requested resource|unable to handle the request|no known available metric|no custom metrics API/.test(
      said,
    );
  const registered = apiDown ? world.optional(() => world.find(api)) : undefined;
  const request = registered?.value ? undefined : requestMissing(hpa, said, world);
  if (request) {
    const lack = `${request.containers.length ? `container ${listOf(request.containers)}` : 'a container'} of ${target.kind} ${target.name} has no ${request.resource} request`;
    const base = about(
      hpa,
      condition,
      lack,
      `Set resources.requests.${request.resource} on every container of ${target.name}.`,
    );
    const fault: Fault = {
      ...base,
      cause: 'hpa-request-missing',
      explanation: `Utilization is a share of the request, and ${lack}. ${quote}`,
    };
    const title = `${qualifiedName(target)} cannot be autoscaled by ${nameOf(hpa)}: ${lack}`;
    const root = {
      ...fault,
      object: target,
      title,
      symptom: `has no ${request.resource} request`,
      touches: touching([/resources|ontainers\[[^\]]+\]$/, 2]),
    };
    return { ...fault, leads: [{ link: `scales on ${request.resource} utilization`, fault: root }] };
  }
  const unserved = registered?.state === 'absent';
  const problem = unserved
    ? `nothing serves ${api.name}`
    : apiDown
      ? 'the metrics API does not answer'
      : `it gets no metric (${clip(said.replace(/^the HPA was unable to compute the replica count: /, ''), 120)})`;
  const base = about(
    hpa,
    condition,
    problem,
    apiDown
      ? `Install or repair ${family ? 'the metrics adapter' : 'metrics-server'}.`
      : 'Check that the metric exists under that name for these pods.',
  );
  // Pods that are new or unready have no metrics yet.
  const awaitsPods = /did not receive metrics|no metrics returned from resource|no pods returned/.test(said);
  return {
    ...base,
    cause: 'hpa-metrics-unavailable',
    confidence: apiDown ? 'high' : 'medium',
    onlySymptom: awaitsPods && ageOf(condition.lastTransitionTime, world.now) < 5 * MINUTE,
    explanation: `${quote} ${target.kind} ${target.name} stays at its present size.`,
    evidence: compact([...base.evidence, unserved && citeCommand('', ['get', 'apiservice', api.name], 'not found')]),
    leads: compact([
      apiDown && { to: api, link: `reads metrics from ${api.name}` },
      awaitsPods && { to: target, link: 'gets no metrics from its pods' },
    ]),
    touches: touching([/^spec\.metrics/, 2]),
  };
}

function maxedOut(hpa: Autoscaler, condition: Condition): Fault {
  const { minReplicas = 1, maxReplicas, metrics = [] } = hpa.spec ?? {};
  const target = scaleTargetOf(hpa);
  const loads = (hpa.status?.currentMetrics ?? []).flatMap(({ resource }) => {
    const goal = metrics.find((each) => each.resource?.name === resource?.name)?.resource?.target?.averageUtilization;
    const now = resource?.current?.averageUtilization;
    return goal && now ? [`${resource?.name} at ${now}% against a target of ${goal}%`] : [];
  });
  const base = about(hpa, condition, '', 'Raise maxReplicas, or find what raised the load.');
  return {
    ...base,
    cause: 'hpa-maxed-out',
    confidence: 'medium',
    title: `Autoscaler ${qualifiedName(base.object)} is at its maximum of ${maxReplicas} replicas and wants more${loads.length ? `: ${listOf(loads)}` : ''}`,
    explanation: `The load on ${target.kind} ${target.name} calls for more pods than maxReplicas (${maxReplicas}) allows.${minReplicas === maxReplicas ? ' minReplicas is the same, so it can never scale.' : ''}`,
    symptom: 'is at its maximum',
    evidence: [...base.evidence, citeObject(hpa, { maxReplicas, currentMetrics: hpa.status?.currentMetrics })],
    victims: [{ object: target, symptom: 'cannot grow with its load' }],
    touches: touching([/maxReplicas/, 3], [/^spec\.metrics/, 1]),
  };
}
