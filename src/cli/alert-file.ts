import type { Alert } from '../domain/alerts.ts';
import { LookoutError } from '../domain/errors.ts';
import { parseWebhook } from '../incidents/webhook-body.ts';
import { readText } from '../sources/files/text.ts';

const maxBytes = 16 * 1024 * 1024;

// No JSON string spans lines, so these are never data.
const commentLines = /(?<=^|\n)[ \t]*(\/\/|#)[^\n]*/g;

/** The alerts of a saved webhook body: at least one. `now` dates those that carry no time. */
export async function readAlerts(path: string, now: number): Promise<Alert[]> {
  const text = await readText(path, { what: 'alert file', maxBytes });
  const problem = (what: string): LookoutError =>
    new LookoutError('input', {
      message: `${path === '-' ? 'Standard input' : `The alert file "${path}"`} ${what}.`,
      hint: 'Give --alert the JSON body that Alertmanager posts to a webhook.',
    });
  let body: unknown;
  try {
    body = JSON.parse(text.replace(commentLines, ''));
  } catch {
    // The parser's message quotes the file, which is not yet redacted.
    throw problem(text.trim() === '' ? 'is empty' : 'is not valid JSON');
  }
  const alerts = parseWebhook(body, now);
  if (alerts.length === 0) throw problem('holds no alerts');
  return alerts;
}
