import type { Alert } from '../domain/alerts.ts';
import { type KubeObject, type Pod, type Ref, refKey } from '../domain/objects.ts';
import type { Confidence, FieldChange, Remedy, Severity } from '../domain/report.ts';
import type { Citation } from '../evidence/book.ts';
import type { Workload } from './graph/workloads.ts';
import type { World } from './world.ts';

/** Something wrong with one object. The engine follows its leads, and reports it only if none ends in a deeper fault. */
export interface Fault {
  /** A stable id, listed in docs/causes.md. */
  cause: string;
  /** The thing to fix. */
  object: Ref;
  /** Tells apart two faults of one cause on one object, such as by container. It must outlive pods and restarts. */
  part?: string;
  /** `info` is for what is over, or normal for now. It is never the cause of another fault. */
  severity: Severity;
  /** `low` means that something is wrong but the cause is not proven. */
  confidence: Confidence;
  /** One line that starts with the object's name: "shop/api is restarting: its liveness probe gets 404". */
  title: string;
  explanation: string;
  /** What others see of it, as a predicate: "fails its readiness check". */
  symptom: string;
  evidence: Citation[];
  remedy: Remedy;
  /** When it began, in milliseconds since the epoch. */
  since?: number;
  /** Where it was seen, for a fault in a pod. */
  site?: Site;
  /** Objects that explain this fault if they are broken themselves. */
  leads?: Lead[];
  /** It is a problem only if a lead ends in one, as for a Service whose workload may be idle on purpose. Alone it is `info`. */
  onlySymptom?: boolean;
  /** It only passes on to its leads, as an alias does. When none ends in a fault, it is no fault at all. */
  onlyLeads?: boolean;
  /** It is a forecast from a short history, which a longer one may refute. */
  projected?: boolean;
  /** Objects that suffer from it and have no fault of their own to say so. */
  victims?: { object: Ref; symptom: string }[];
  /** Which changed fields could have caused it. Without this, no change is looked for. */
  touches?: Touches;
  /** The change behind it, when the analyzer has found that itself. */
  change?: Blame;
  ruledOut?: string[];
}

/** Equal for the same fault, however it was reached and whichever pod showed it. */
export function faultKey({ cause, object, part }: Pick<Fault, 'cause' | 'object' | 'part'>): string {
  return `${refKey(object)} ${cause} ${part ?? ''}`;
}

export interface Site {
  workload: Workload;
  pod: Pod;
  container?: string;
  /** What the container itself said was wrong (log entries, probe output), the most telling first. */
  clues?: string[];
  /** Every sampled pod that shows the fault. The engine fills this in. */
  pods?: Pod[];
}

export type Lead = {
  /** How the faulty object depends on the other, as a predicate: "calls db:5432". */
  link: string;
  evidence?: Citation[];
} & ({ to: Ref; accepts?: (fault: Fault) => boolean } | { fault: Fault });

/** 0: the field has nothing to do with the fault. 1: it could. 2 or more: it is what failed. */
export type Touches = (field: FieldChange) => number;

/** A change that touches what failed. */
export interface Blame {
  at: number;
  object: Ref;
  via: string;
  /** How a person would name it: "rollout 7", "an edit of ConfigMap shop/app". */
  label: string;
  revision?: string;
  author?: string;
  /** The likeliest first. */
  fields: FieldChange[];
  /** The `Touches` score of the first field. */
  weight: number;
  evidence: Citation[];
  /** Nothing ties the field to the fault, and nothing shows that things worked before it changed. */
  unproven?: boolean;
  /** A command that takes it back. */
  undo?: string;
}

/** Examines one pod of each group of troubled pods that look alike. */
export type PodAnalyzer = (pod: Pod, workload: Workload, world: World) => Fault[];

/** Examines a workload as a whole. `found` holds what the analyzers before it found there. */
export type WorkloadAnalyzer = (workload: Workload, world: World, found: readonly Fault[]) => Fault[];

/** Examines objects of one kind that is not a workload. A namespace or cluster is searched for every such kind. */
export interface ObjectAnalyzer<T extends KubeObject = KubeObject> {
  group: string;
  kind: string;
  analyze(object: T, world: World): Fault[];
}

/** Examines an object of any kind that is not built in and has no analyzer of its own. */
export type CustomAnalyzer = (object: KubeObject, world: World) => Fault[];

/** Examines a firing alert itself. `found` holds the root causes in its subjects, which this ranks beside. */
export type AlertAnalyzer = (alert: Alert, world: World, found: readonly Fault[]) => Fault[];

/** The analyzers of one area. */
export interface Suite {
  pods?: PodAnalyzer[];
  workloads?: WorkloadAnalyzer[];
  objects?: ObjectAnalyzer[];
  custom?: CustomAnalyzer[];
  alerts?: AlertAnalyzer[];
  refiners?: Refiner[];
}

/** Looks closer at any fault. It returns the fault, a more exact one in its place, or the fault with more leads. */
export type Refiner = (fault: Fault, world: World) => Fault;

/** Finds the change behind a fault in one kind of record. The weightiest answer wins; of equals, the latest. */
export type ChangeFinder = (fault: Fault, world: World) => Blame | undefined;
