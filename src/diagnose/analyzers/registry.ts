import type { ObjectAnalyzer, PodAnalyzer, Refiner, WorkloadAnalyzer } from '../fault.ts';

export const podAnalyzers: PodAnalyzer[] = [];
export const workloadAnalyzers: WorkloadAnalyzer[] = [];
export const objectAnalyzers: ObjectAnalyzer[] = [];
export const refiners: Refiner[] = [];
