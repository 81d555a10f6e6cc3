// The page's own files. They hold no data, so they need no token.
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { Refusal } from './refusal.ts';

const paths = [
  '/',
  '/incidents/:id',
  '/sweeps',
  '/memory',
  '/rules',
  '/runs',
  '/runs/:id',
  '/proposals',
  '/proposals/:id',
  '/tasks',
  '/tasks/:id',
  '/audits',
  '/audits/:id',
];

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
];

export const guardHeaders = {
  'content-security-policy': policy.join('; '),
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};

const types: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** The build puts the page beside the bundle. */
export async function pageRoutes(app: FastifyInstance, { pageFolder }: { pageFolder?: string }): Promise<void> {
  const folder = pageFolder ?? fileURLToPath(new URL('web', import.meta.url));
  const options = { schema: { hide: true } };

  async function send(reply: FastifyReply, file: string, caching: string, missing: string): Promise<FastifyReply> {
    const type = types[extname(file)];
    const body = type && (await readFile(join(folder, file)).catch(() => undefined));
    if (!type || !body) throw new Refusal(404, missing);
    return reply.headers(guardHeaders).header('cache-control', caching).type(type).send(body);
  }

  for (const path of paths) {
    app.get(path, options, (_request, reply) =>
      send(reply, 'index.html', 'no-cache', 'The page has not been built. Run npm run build.'),
    );
  }

  app.get<{ Params: { name: string } }>('/assets/:name', options, ({ params: { name } }, reply) => {
    const missing = 'There is no such file. Reload the page.';
    if (!/^\w[\w.-]*$/.test(name)) throw new Refusal(404, missing);
    // Each name holds a hash of the contents.
    return send(reply, `assets/${name}`, 'public, max-age=31536000, immutable', missing);
  });
}
