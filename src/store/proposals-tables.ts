import type { ProposalState } from '../domain/proposals.ts';

export interface ProposalTables {
  proposals: {
    id: string;
    state: ProposalState;
    repository: string;
    digest: string;
    /** Null outside shadow mode. */
    comparison: 'same' | 'different' | 'nothing' | 'pending' | null;
    due_at: number | null;
    lease: string | null;
    updated_at: number;
    body: string;
    progress: string;
  };
  /** `incident_id` is empty for a change that a person asked for. */
  proposal_needs: { proposal_id: string; cluster: string; fingerprint: string; incident_id: string };
  proposal_notes: {
    incident_id: string;
    basis: string;
    attempts: number;
    due_at: number | null;
    lease: string | null;
    reason: string | null;
  };
}

/** Part of schema version 1. */
export const proposalTables = [
  `create table proposals (
      id text not null primary key,
      state text not null,
      repository text not null,
      digest text not null,
      comparison text,
      due_at bigint,
      lease text,
      updated_at bigint not null,
      body text not null,
      progress text not null
    )`,
  'create index proposals_due on proposals (due_at)',
  'create index proposals_by_digest on proposals (digest)',
  'create index proposals_by_comparison on proposals (comparison)',
  `create table proposal_needs (
      proposal_id text not null references proposals (id) on delete cascade,
      cluster text not null,
      fingerprint text not null,
      incident_id text not null,
      primary key (proposal_id, cluster, fingerprint, incident_id)
    )`,
  'create index proposal_needs_by_cause on proposal_needs (fingerprint)',
  'create index proposal_needs_by_incident on proposal_needs (incident_id)',
  `create table proposal_notes (
      incident_id text not null primary key references incidents (id) on delete cascade,
      basis text not null,
      attempts integer not null,
      due_at bigint,
      lease text,
      reason text
    )`,
  'create index proposal_notes_due on proposal_notes (due_at)',
];
