import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import { atLeast, type Severity } from '../domain/report.ts';
import { reviewAlertRules } from '../incidents/review-rules.ts';
import { sourceOf } from '../sources/files/objects.ts';
import { readRuleFiles } from '../sources/files/rule-files.ts';
import { loadConfig } from './config/load.ts';
import { exitCodes } from './exit.ts';
import { printReport, withProgress } from './output.ts';
import { chooseClusters, openSignals, type SourceFlags } from './wiring.ts';

interface Flags extends SourceFlags {
  config?: string;
  format: Format;
  failOn?: Severity;
}

/** Yields the exit code. */
export async function runRules(files: string[], flags: Flags): Promise<number> {
  const config = await loadConfig(flags.config, process.env);
  const rules = files.length ? await readRuleFiles(files) : undefined;
  const services = await openSignals(config, flags);
  try {
    const [choice] = flags.prometheus === undefined ? chooseClusters(config, flags) : [];
    if (!services || (choice && !choice.prometheus)) {
      throw new LookoutError('input', {
        message: 'Rules are reviewed against a Prometheus, and none is configured.',
        hint: 'Add --prometheus URL.',
      });
    }
    const empty = sourceOf([], { name: choice?.name ?? 'prometheus', now: Date.now() });
    const cluster = { ...empty, signals: services.signals };
    const report = await withProgress(
      'Reviewing…',
      reviewAlertRules(rules, { cluster, redact: config.redact.patterns }),
    );
    await printReport(report, flags.format);
    const { failOn } = flags;
    const met = failOn !== undefined && report.findings.some(({ severity }) => atLeast(severity, failOn));
    return met ? exitCodes.thresholdMet : exitCodes.ran;
  } finally {
    services?.close();
  }
}
