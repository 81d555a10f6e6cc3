import type { ClusterSource } from '../../domain/ports.ts';
import type { StepWork, Task } from '../../domain/tasks.ts';
import type { Gate } from '../../evidence/gate.ts';

/** One step of a card that is about one cluster. */
export interface Job {
  task: Task;
  /** The request, without the names of clusters. */
  words: string;
  cluster: ClusterSource;
  /** Its reads end with the investigation's deadline. */
  gate: Gate;
  /** Aborts when the card is no longer held. */
  signal: AbortSignal;
  reaching: NonNullable<StepWork['reaching']>;
}
