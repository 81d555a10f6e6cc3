import type { Alert } from '../domain/alerts.ts';
import { isRedacted } from '../evidence/redact/placeholders.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';

/**
 * Returns a function that redacts the alerts of one request. The alerts of a storm repeat most of their text, so a
 * redactor is kept, with its memory of clean text, until it meets a secret. No secret outlives its request that way.
 */
export function createAlertRedactor(patterns: readonly RegExp[]): (alerts: readonly Alert[]) => Alert[] {
  let redactor = createRedactor(patterns);
  return (alerts) => {
    const redacted = alerts.map((alert) => {
      const { fingerprint, status, startsAt, endsAt, ...text } = alert;
      return { ...alert, ...redactor.value(text) };
    });
    if (isRedacted(JSON.stringify(redacted))) redactor = createRedactor(patterns);
    return redacted;
  };
}
