import { defaultDatabase } from '../defaults.ts';
import { mapping, reject, resolvePath, text } from '../values.ts';

export function storageSection(dir: string) {
  const url = text.transform((value, context) => {
    const path = /^sqlite:(?:\/\/)?(.+)$/i.exec(value)?.[1];
    if (path === undefined) return reject(context, `must be sqlite:PATH, such as "sqlite:${defaultDatabase}".`);
    if (path === ':memory:') return reject(context, 'must name a file, so that alerts survive a restart.');
    return `sqlite:${resolvePath(dir, path)}`;
  });
  return mapping({ url: url.prefault(`sqlite:${defaultDatabase}`).describe('The database, as sqlite:PATH.') });
}
