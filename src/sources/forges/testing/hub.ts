import { createHash } from 'node:crypto';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const sha1 = (data) => createHash('sha1').update(data).digest('hex');

export const blobOf = (content) => sha1(`blob ${Buffer.byteLength(content)}\0${content}`);

export function refuse(status, json, headers = {}): never {
  throw { status, json, headers };
}

/** What a fake forge holds, and what people do to it. A tree is `{path: {text, mode}}`. */
function createHub() {
  const [commits, refs, pulls, comments] = [new Map(), new Map(), [], []];
  const tree = (ref) => commits.get(refs.get(ref) ?? ref)?.tree;
  function store(parents, files, message) {
    const id = sha1(`commit ${commits.size}`);
    commits.set(id, { id, parents, tree: files, message });
    return id;
  }
  function history(id) {
    return id ? [commits.get(id), ...history(commits.get(id).parents[0])] : [];
  }
  function changed(id) {
    const [after, before = {}] = [tree(id), tree(commits.get(id).parents[0])];
    return Object.keys({ ...before, ...after }).filter((path) => before[path]?.text !== after[path]?.text);
  }
  function commit(branch, files, executable = []) {
    const next = { ...tree(branch) };
    for (const [path, content] of Object.entries(files)) {
      if (content === null) delete next[path];
      else next[path] = { text: content, mode: executable.includes(path) ? '100755' : '100644' };
    }
    refs.set(branch, store(refs.has(branch) ? [refs.get(branch)] : [], next, 'By a person'));
    return refs.get(branch);
  }
  function openPull(fields) {
    const pull = { number: pulls.length + 1, state: 'open', author: 'lookout', base: 'main', body: '', ...fields };
    pulls.push(pull);
    return pull;
  }
  function merge({ number }, style) {
    const pull = pulls[number - 1];
    const [base, head] = [refs.get(pull.base), refs.get(pull.branch)];
    const id = style === 'rebase' ? head : store(style === 'merge' ? [base, head] : [base], tree(head), 'Merge');
    refs.set(pull.base, id).delete(pull.branch);
    Object.assign(pull, { state: 'merged', style, commit: id, head });
    return id;
  }
  return { commits, refs, pulls, comments, tree, store, history, changed, commit, openPull, merge };
}

/** One page of a list, by `page` and `per_page`. */
export function pageOf(items, query, usual) {
  const [page, size] = [Number(query.get('page') ?? 1), Math.min(100, Number(query.get('per_page') ?? usual))];
  return { json: items.slice((page - 1) * size, page * size), next: items.length > page * size && page + 1 };
}

/**
 * Serves `routesOf(hub, knobs)`, a table of `METHOD pattern` to handler, for one test. `knobs.answer(request)` may give
 * `{status, json, headers}` instead of the forge's answer, or `'lost'` to act and then drop the connection.
 * `admit(request, now)` may refuse one for a rate limit.
 */
export async function startHub(type, routesOf, admit = undefined) {
  const hub = createHub();
  const knobs = { token: `fake-${sha1(type)}`, answer: undefined, drafts: true, app: false, now: Date.now };
  const routes = Object.entries(routesOf(hub, knobs)).map(([key, handle]) => [new RegExp(`^${key}$`), handle]) as [];
  const requests = [];
  function route(request) {
    if (request.headers.authorization !== `Bearer ${knobs.token}`) refuse(401, { message: 'Bad credentials' });
    admit?.(request, knobs.now());
    for (const [pattern, handle] of routes as [RegExp, (...args: unknown[]) => object][]) {
      const match = pattern.exec(`${request.method} ${request.path}`);
      if (match) return handle(request, ...match.slice(1).map(decodeURIComponent));
    }
    refuse(404, { message: 'Not Found' });
  }
  const server = http.createServer(async (incoming, response) => {
    const { pathname: path, searchParams: query } = new URL(incoming.url, 'http://forge');
    const sent = await text(incoming);
    const request = { method: incoming.method, headers: incoming.headers, path, query, body: sent && JSON.parse(sent) };
    requests.push(request);
    const instead = knobs.answer?.(request);
    if (instead === 'silent') return;
    let answer = instead;
    try {
      if (!instead || instead === 'lost') answer = route(request);
    } catch (refusal) {
      if (refusal instanceof Error) throw refusal;
      answer = refusal;
    }
    if (instead === 'lost') response.destroy();
    else response.writeHead(answer.status ?? 200, answer.headers).end(JSON.stringify(answer.json));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve as () => void));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}/org/gitops.git`;
  return {
    hub,
    knobs,
    requests,
    config: { name: 'gitops', url, token: () => knobs.token, timeout: 20_000, writable: ['apps/**'], forge: { type } },
    commit: hub.commit,
    merge: hub.merge,
    close: ({ number }) => Object.assign(hub.pulls[number - 1], { state: 'closed' }),
    branches: () => Object.fromEntries(hub.refs),
    proposed: ({ branch }) => ({ tree: hub.tree(branch), parents: hub.commits.get(hub.refs.get(branch)).parents }),
    pulls: () => hub.pulls,
    comments: () => hub.comments.map(({ body }) => body),
    say: (number, body) => hub.comments.push({ id: hub.comments.length + 1, number, author: 'deployer', body }),
  };
}
