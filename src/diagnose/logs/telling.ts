import type { LogDigest, LogEntry, LogTemplate } from '../../domain/logs.ts';
import { clip } from '../../domain/text.ts';

export function isTrouble(template: LogTemplate): boolean {
  return /\b(error|fatal|panic|failed|refused|denied|not found)\b/i.test(template.last.text);
}

export function tellingEntries(digest: LogDigest, options: { baseline?: LogDigest } = {}): LogEntry[] {
  const usual = new Set(options.baseline?.templates.map((t) => t.pattern));
  const found = digest.templates.filter((t) => isTrouble(t) && !usual.has(t.pattern));
  return found.map((t) => t.last).reverse().slice(0, 3);
}

export function headline(entry: LogEntry): string {
  return clip(entry.text);
}
