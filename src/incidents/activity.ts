import type { Intent } from '../domain/chat-events.ts';
import type { FinishReason } from '../domain/model.ts';
import type { ProposalNews } from '../domain/proposal-work.ts';
import type { ReportStatus } from '../domain/report.ts';
import type { RunOutcome } from '../domain/run-queue.ts';
import type { TaskHead } from '../domain/tasks.ts';
import type { Delivery } from '../domain/work.ts';
import type { MemoryChange } from '../knowledge/memory/curate.ts';

/** Something that the server did, for its logs and metrics. No field holds a secret or a channel's address. */
export type Activity =
  | { type: 'received'; alerts: number; ignored: number }
  | { type: 'alerts-truncated'; alerts: number }
  | { type: 'alert-set-aside'; row: string; attempt: number; reason: string }
  | { type: 'investigated'; incident: string; status: ReportStatus; ms: number }
  | { type: 'investigation-failed'; incident: string; attempt: number; reason: string }
  | { type: 'delivery'; incident: string; channel: string; attempt: number; delivery: Delivery }
  /** `input` and `output` are tokens. */
  | { type: 'model-called'; finish: FinishReason | 'error'; input: number; output: number }
  | { type: 'run-ended'; run: string; incident: string | null; outcome: RunOutcome; reason: string | null }
  | {
      type: 'run-decided';
      run: string;
      call?: string;
      tool?: string;
      arguments?: string;
      approved: boolean;
      by: string;
    }
  /** `by` is the user who asked, replied, decided or cancelled. */
  | ({ type: 'task-changed'; task: string; reason: string | null; by: string | null } & Pick<
      TaskHead,
      'parent' | 'kind' | 'state' | 'attempts'
    >)
  | { type: 'learning-failed'; incident: string; reason: string }
  | MemoryChange
  | ProposalNews
  | { type: 'not-proposed'; incident: string; reason: string }
  | { type: 'proposal-stalled'; proposal: string; attempt: number; reason: string }
  /** `question` is redacted. */
  | {
      type: 'chat-handled';
      channel: string;
      user: string;
      event: string;
      /** Null outside an incident's thread. */
      incident: string | null;
      command: Intent['type'];
      refused?: string;
      question?: string;
      run?: string;
    }
  /** A listener that is deaf has a reason. */
  | { type: 'chat-listening'; channel: string; reason: string | undefined }
  | { type: 'storage-failed'; reason: string };

export type Observe = (activity: Activity) => void;
