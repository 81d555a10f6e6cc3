import { maxBy } from '../../../diagnose/collections.ts';
import { withoutHash } from '../../../remedy/locate/candidates.ts';
import { textAt } from '../../../remedy/locate/controllers.ts';
import { isKustomization, manifestsOf } from '../../../remedy/locate/layout.ts';
import { documentsIn, isManifest, joined } from '../../../remedy/locate/snapshot.ts';
import type { Lapse } from '../check.ts';
import type { Pair } from './pairs.ts';
import type { Render } from './renders.ts';

interface Declaration {
  path: string;
  line: number;
  kind: string;
  /** In a template, only as far as it is spelt out. */
  name: string;
  namespace: string | undefined;
  /** A template that asks what the cluster serves renders otherwise there. */
  adapts: boolean;
}

function declarationsIn(path: string, text: string, template: boolean): Declaration[] {
  let next = 1;
  return text.split(/^(?=---)/m).flatMap((part) => {
    const lines = part.split('\n');
    const line =
      next +
      Math.max(
        0,
        lines.findIndex((each) => /^\W{0,5}apiVersion\b/.test(each)),
      );
    next += lines.length - 1;
    const adapts = template && /\.Capabilities|^apiVersion:.*\{\{/m.test(text);
    const kind = /^kind:\s*["']?(\w+)/m.exec(part)?.[1];
    const name = /^metadata:[\s{]*name: *["']?([\w.-]+)/m.exec(part)?.[1];
    const documents = template ? [{ kind, metadata: { name } }] : documentsIn(part);
    return documents.map((each) => ({
      ...{ path, line, adapts, kind: textAt(each, 'kind') ?? '' },
      ...{ name: textAt(each, 'metadata.name') ?? '', namespace: textAt(each, 'metadata.namespace') },
    }));
  });
}

/** Reads an origin's files once, and then tells where an object is declared: in a base, before what patches it. */
export async function filesOf(render: Render): Promise<(pair: Pair) => { file: Lapse['file']; adapts: boolean }> {
  const { snapshot, origin } = render;
  const template = origin.type === 'helm';
  const paths = template
    ? (await snapshot.files(origin.path)).filter((path) => isManifest(path) && /(^|\/)(templates|crds)\//.test(path))
    : await manifestsOf(snapshot, origin);
  const declarations: Declaration[] = [];
  for (const path of paths) declarations.push(...declarationsIn(path, (await snapshot.text(path)) ?? '', template));
  const root = (template ? joined(origin.path, 'Chart.yaml') : paths.findLast(isKustomization)) ?? origin.path;

  return ({ ref }) => {
    // Kustomize may have put a prefix or a suffix on the name.
    const fits = declarations.filter(({ kind, name }) => kind === ref.kind && withoutHash(ref.name).includes(name));
    const likeness = ({ name, namespace, path }: Declaration): number =>
      template
        ? name.length + path.split(/[/.]/).filter((word) => ref.name.includes(word)).length
        : 2 * name.length + Number(namespace === ref.namespace);
    const best = maxBy(fits, likeness);
    const file = { repository: origin.repository, path: best?.path ?? root, ...(best && { line: best.line }) };
    return { file, adapts: best?.adapts ?? template };
  };
}
