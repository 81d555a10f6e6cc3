import { literal } from '../channels/render/markdown.ts';
import { plainLine, visibleJson } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import type { Check } from '../domain/checks.ts';
import { LookoutError, messageOf } from '../domain/errors.ts';
import { didYouMean } from '../domain/near.ts';
import { type Runbook, type RunbookProblem, stampOf } from '../domain/runbooks.ts';
import { count } from '../domain/text.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';
import { reviewRunbooks } from '../incidents/runbook-review.ts';
import { openRunbooks } from '../sources/runbooks/folder.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { exitCodes } from './exit.ts';
import { print } from './output.ts';

type Settings = NonNullable<Config['runbooks']>;

async function review(settings: Settings): Promise<{ runbooks: Runbook[]; problems: RunbookProblem[] }> {
  const set = await openRunbooks(settings).load();
  if (set.runbooks.length + set.problems.length > 0) return { ...set, problems: await reviewRunbooks(set) };
  throw new LookoutError('input', { message: `There are no runbooks in "${settings.dir}".`, hint: 'Add a .md file.' });
}

function describeProblem({ path, line, status, detail, fix }: RunbookProblem): string {
  return `${path}:${line}: ${status === 'failed' ? 'error' : 'warning'}: ${detail} ${fix}`;
}

function describeRunbook(runbook: Runbook): string {
  const { path, title, alerts, causes, labels, named, priority, checks } = runbook;
  const facts = [
    named !== undefined && 'by file name',
    alerts.length > 0 && `alerts ${alerts.join(', ')}`,
    causes.length > 0 && `causes ${causes.join(', ')}`,
    ...labels.map(({ name, values }) => `${name}=${values.join(',')}`),
    priority !== 0 && `priority ${priority}`,
    checks.length > 0 && count(checks.length, 'check'),
    stampOf(runbook) && `commit ${stampOf(runbook)}`,
  ];
  return `${path}: ${title} (${facts.filter(Boolean).join('; ')})`;
}

function parseWords([action = 'list', dir, ...rest]: string[]): { checking: boolean; dir?: string | undefined } {
  if (rest.length === 0 && ['check', 'list'].includes(action)) return { checking: action === 'check', dir };
  throw new LookoutError('input', {
    message:
      rest.length > 0
        ? 'Runbooks are read from one folder.'
        : `"${action}" is not something that "lookout runbooks" does.`,
    hint: didYouMean(action, ['check', 'list']) ?? 'Use "lookout runbooks check DIR" or "lookout runbooks list DIR".',
  });
}

/** Yields the exit code. */
export async function runRunbooks(words: string[], flags: { config?: string; format: Format }): Promise<number> {
  const { checking, dir } = parseWords(words);
  const config = dir === undefined || flags.config ? await loadConfig(flags.config, process.env) : undefined;
  const settings = dir === undefined ? (config?.runbooks ?? { dir: './runbooks' }) : { dir };
  const { runbooks, problems } = createRedactor(config?.redact.patterns).value(await review(settings));
  const errors = problems.filter(({ status }) => status === 'failed').length;
  const lines = [...(checking ? [] : runbooks.map(describeRunbook)), ...problems.map(describeProblem)].map(plainLine);
  const unused = dir === undefined && !config?.runbooks ? ' To use them, set runbooks.dir in lookout.yaml.' : '';
  const tally = `${count(runbooks.length, 'runbook')}, ${count(errors, 'error')}, ${count(problems.length - errors, 'warning')}.${unused}`;
  if (flags.format === 'json') {
    const listed = runbooks.map(({ path, title, commit, modified, alerts, causes, labels, priority, checks }) => ({
      ...{ path, title, commit, modified, alerts, causes, priority, checks: checks.length },
      labels: Object.fromEntries(labels.map(({ name, values }) => [name, values])),
    }));
    await print(`${visibleJson({ schema: 1, passed: errors === 0, runbooks: listed, problems }, 2)}\n`);
  } else {
    const shown = flags.format === 'markdown' ? lines.map((line) => `- ${literal(line)}`) : lines;
    await print(`${[shown.join('\n'), tally].filter(Boolean).join('\n\n')}\n`);
  }
  return checking && errors > 0 ? exitCodes.thresholdMet : exitCodes.ran;
}

/** For `lookout doctor`. */
export async function checkRunbooks(settings: Settings): Promise<Check> {
  const name = 'runbooks';
  try {
    const { runbooks, problems } = await review(settings);
    const worst = problems.find(({ status }) => status === 'failed') ?? problems[0];
    const detail = `${count(runbooks.length, 'runbook')} in ${settings.dir}.`;
    if (!worst) return { name, status: 'ok', detail };
    const first = createRedactor().text(describeProblem(worst));
    return { name, status: worst.status, detail: `${detail} ${first}`, fix: 'Run "lookout runbooks check".' };
  } catch (error) {
    return { name, status: 'failed', detail: messageOf(error), fix: 'Correct runbooks.dir.' };
  }
}
