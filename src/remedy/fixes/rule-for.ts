import { posix } from 'node:path';
import { valueAt } from '../../domain/field-paths.ts';
import type { Located, Origin, Worktree } from '../../domain/gitops.ts';
import { type KubeObject, refOf } from '../../domain/objects.ts';
import type { Drafted } from '../../domain/proposals.ts';
import { duration, listOf } from '../../domain/text.ts';
import { locate } from '../locate/locate.ts';
import { documentsOf } from '../patch/nodes.ts';
import { spliced } from './merge.ts';
import { answered, type FixOrder } from './order.ts';
import { finish } from './rendering.ts';
import { type RuleSite, ruleSites, secondsOf } from './rule-text.ts';
import { filesHolding, kustomization, type SourceFile } from './source-files.ts';

type Definition = SourceFile & Pick<Located, 'worktree' | 'base'> & { site: RuleSite };

async function definitionsIn(
  worktree: Worktree,
  alert: string,
  field: string,
  signal: AbortSignal,
): Promise<Definition[]> {
  const base = answered(await worktree.tip(signal));
  if (!base) return [];
  const files = await filesHolding(worktree, base.commit, alert, signal);
  return files.flatMap((file) => ruleSites(file.text, alert, field).map((site) => ({ ...file, worktree, base, site })));
}

/** The nearest kustomization or chart that the file is in. A bare rule file is no manifest, so nothing renders it. */
async function originAround(
  { worktree, base, path }: Definition,
  isManifest: boolean,
  signal: AbortSignal,
): Promise<Origin> {
  const repository = worktree.name;
  if (isManifest) return { repository, type: 'plain', path };
  const marker = (answered(await worktree.list(base.commit, '', signal)) ?? [])
    .filter(
      (each) =>
        (kustomization.test(each) || posix.basename(each) === 'Chart.yaml') &&
        !posix.relative(posix.dirname(each), path).startsWith('..'),
    )
    .sort((a, b) => posix.dirname(b).length - posix.dirname(a).length)[0];
  if (!marker) return { repository, type: 'plain', path };
  const folder = posix.dirname(marker);
  if (kustomization.test(marker)) return { repository, type: 'kustomize', path: folder };
  return { repository, type: 'helm', path: folder, valuesFiles: /values[^/]*$/.test(path) ? [path] : [] };
}

/** Gives a flapping alert's rule the `for` or `keep_firing_for` that its replay found. */
export async function ruleFor(order: FixOrder): Promise<Drafted | undefined> {
  const { finding, worktrees, read, signal } = order;
  const {
    object,
    remedy: { edit },
  } = finding;
  const [field] = edit?.fields ?? [];
  if (finding.cause !== 'rule-flapping' || !edit || !field) return undefined;
  const [to, from] = [String(field.to), secondsOf(String(field.from))];
  const setting = `"${field.path}: ${to}"`;
  const all = (await Promise.all(worktrees.map((each) => definitionsIn(each, object.name, field.path, signal)))).flat();
  const [found, another] = all.filter(({ site }) => secondsOf(site.current) === from);
  const places = listOf([...new Set(all.map(({ path }) => path))]);
  if (all.length === 0)
    return {
      refused: `No configured repository defines the alert ${object.name}. Set ${setting} where it is defined.`,
    };
  if (!found)
    return {
      refused: `In ${places}, ${object.name} has another "${field.path}" than the replay assumed: it may be fixed already. Sync, or edit it by hand.`,
    };
  if (another)
    return {
      refused: `${object.name} is defined more than once, in ${places}. Set ${setting} by hand on the one that flaps.`,
    };

  const { worktree, base, path, text } = found;
  const after = spliced(text, [found.site.set(to)]);
  const olds = documentsOf(text).map((each) => JSON.stringify(each));
  const holder = documentsOf(after).find(
    (each, index) => JSON.stringify(each) !== olds[index] && valueAt(each, 'kind'),
  );
  const owner = holder ? refOf(holder as KubeObject) : undefined;
  const traced = owner?.namespace
    ? await locate({ object: owner, cluster: object.cluster, worktrees: [worktree], read, signal })
    : undefined;
  const alone: Located = {
    worktree,
    base,
    origin: await originAround(found, owner !== undefined, signal),
    rendered: undefined,
  };
  const located = traced && !('refused' in traced) && traced.base.commit === base.commit ? traced : alone;
  const delay = duration((secondsOf(to) - from) * 1000);
  return finish(order, located, {
    kind: 'rule-for',
    edits: [{ path, before: text, after }],
    claim: { object: owner ?? object, action: 'change' },
    title: `Set ${setting} on the alert ${object.name}`,
    body: {
      change: `In ${path}, set ${setting} on ${object.name}, which has ${found.site.current ?? 'none'} now.`,
      why: edit.basis,
      expect: `Once Prometheus has loaded the rule, ${object.name} fires less often.`,
      risk:
        field.path === 'for'
          ? `It fires ${delay} later, and never for trouble that lasts less than ${to}.`
          : `It resolves ${delay} later.`,
    },
  });
}
