import { defaultDatabase } from '../defaults.ts';
import { secret } from '../secret.ts';
import { mapping, positiveDuration, reject, resolvePath } from '../values.ts';

export function storageSection(dir: string) {
  const url = secret(dir).transform((read, context) => {
    const value = read().trim();
    if (/^postgres(ql)?:\/\//i.test(value)) return value.replace(/^\w+/, (scheme) => scheme.toLowerCase());
    const path = /^sqlite:(?:\/\/)?(.+)$/i.exec(value)?.[1];
    if (path === undefined) return reject(context, 'must be sqlite:PATH or postgres://USER:PASSWORD@HOST/DATABASE.');
    if (path === ':memory:') return reject(context, 'must name a file, so that alerts survive a restart.');
    return `sqlite:${resolvePath(dir, path)}`;
  });
  return mapping({
    url: url.prefault(`sqlite:${defaultDatabase}`).describe('The database, as sqlite:PATH or postgres://...'),
    retention: positiveDuration.prefault('30d').describe('How long a resolved incident is kept.'),
  });
}
