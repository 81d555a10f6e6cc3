export type KeyPath = readonly PropertyKey[];

const reference = /\$(\$?)\{([A-Za-z_]\w*)(\}|:?-)/g;

/**
 * Replaces `${NAME}` in each value, and `$${NAME}` with the literal `${NAME}`. It runs on parsed values, so a
 * variable can never add structure. A key with no value counts as not given.
 */
export function substitute(
  root: unknown,
  env: NodeJS.ProcessEnv,
  problem: (path: KeyPath, message: string) => Error,
): unknown {
  function expand(text: string, path: KeyPath): string {
    return text.replace(reference, (whole: string, escaped: string, name: string, end: string) => {
      if (escaped) return whole.slice(1);
      if (end !== '}') throw problem(path, `gives \${${name}} a default, which is not supported. Write \${${name}}.`);
      const value = Object.hasOwn(env, name) ? env[name] : undefined;
      if (value === undefined) throw problem(path, `needs the environment variable ${name}, which is not set.`);
      return value;
    });
  }

  function visit(value: unknown, path: KeyPath): unknown {
    if (typeof value === 'string') return expand(value, path);
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (value === null || typeof value !== 'object') return value ?? undefined;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, [...path, key])]));
  }

  return visit(root, []);
}
