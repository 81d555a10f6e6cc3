import { blobOf, pageOf, refuse, startHub } from './hub.ts';

const at = '/api/v3/repos/org/gitops';

const missing = () => refuse(404, { message: 'Not Found' });
const invalid = (message) => refuse(422, { message: 'Validation Failed', errors: [{ message }] });

function paged(items, query) {
  const { json, next } = pageOf(items, query, 30);
  return { json, headers: next ? { link: `<http://elsewhere.invalid/?page=${next}>; rel="next"` } : {} };
}

function sized({ title = '', body = '' }) {
  if (title.length > 256 || body.length > 65_536) invalid('is too long');
}

function routes(hub, knobs) {
  const trees = [];
  const treeId = (files) => String(trees.push(files) - 1);
  const comment = ({ id, body, author }) => ({ id, body, user: { login: author } });
  const pull = (it) => ({
    number: it.number,
    html_url: `https://github.example/org/gitops/pull/${it.number}`,
    title: it.title,
    body: it.body || null,
    state: it.state === 'open' ? 'open' : 'closed',
    user: { login: it.author },
    head: { ref: it.branch, sha: hub.refs.get(it.branch) ?? it.head },
    merged_at: it.commit ? '2026-03-01T11:00:00Z' : null,
    // An unmerged one has its trial merge here.
    merge_commit_sha: it.commit ?? 'f'.repeat(40),
  });
  function listing(files) {
    return [...new Set(Object.keys(files).map((path) => path.split('/')[0]))].map((path) => {
      if (files[path]) return { path, mode: files[path].mode, sha: blobOf(files[path].text) };
      const below = Object.entries(files).filter(([name]) => name.startsWith(`${path}/`));
      const sha = treeId(Object.fromEntries(below.map(([name, file]) => [name.slice(path.length + 1), file])));
      return { path, mode: '040000', sha };
    });
  }
  return {
    'GET /api/v3/user': () =>
      knobs.app ? refuse(403, { message: 'Resource not accessible by integration' }) : { json: { login: 'lookout' } },
    'POST /api/graphql': () => ({ json: { data: { viewer: { login: 'lookout[bot]' } } } }),
    [`GET ${at}`]: () => ({ json: { id: 1, permissions: { push: true } } }),
    [`GET ${at}/git/ref/heads(?:/|%2F)(.+)`]: (_, name) => ({
      json: { object: { sha: hub.refs.get(name) ?? missing() } },
    }),
    [`GET ${at}/git/commits/(\\w+)`]: (_, id) => ({ json: { tree: { sha: treeId(hub.tree(id) ?? missing()) } } }),
    [`GET ${at}/git/trees/(\\w+)`]: (_, id) => ({ json: { tree: listing(trees[id]) } }),
    [`GET ${at}/commits`]: ({ query }) =>
      paged(
        hub.history(query.get('sha')).map(({ message }) => ({ commit: { message: message.trim() } })),
        query,
      ),
    [`GET ${at}/commits/(\\w+)`]: (_, id) => {
      const files = hub.changed(id).map((filename) => {
        const file = hub.tree(id)[filename];
        return { filename, status: file ? 'modified' : 'removed', sha: blobOf(file?.text ?? 'the old text') };
      });
      return { json: { files, parents: hub.commits.get(id).parents.map((sha) => ({ sha })) } };
    },
    [`POST ${at}/git/trees`]: ({ body }) => {
      const files = { ...trees[body.base_tree] };
      for (const { path, mode, sha, content } of body.tree) {
        if (sha === null && !files[path]) refuse(422, { message: 'GitRPC::BadObjectState' });
        if (sha === null) delete files[path];
        else files[path] = { text: content, mode };
      }
      return { status: 201, json: { sha: treeId(files) } };
    },
    [`POST ${at}/git/commits`]: ({ body }) => ({
      status: 201,
      json: { sha: hub.store(body.parents, trees[body.tree], body.message) },
    }),
    [`POST ${at}/git/refs`]: ({ body }) => {
      const name = /^refs\/heads\/(.+)/.exec(body.ref)?.[1] ?? refuse(422, { message: 'Reference name is not valid' });
      if (hub.refs.has(name)) refuse(422, { message: 'Reference already exists' });
      hub.refs.set(name, body.sha);
      return { status: 201, json: { ref: body.ref } };
    },
    [`PATCH ${at}/git/refs/heads(?:/|%2F)(.+)`]: ({ body }, name) => {
      const forward = hub.history(body.sha).some(({ id }) => id === hub.refs.get(name));
      if (!forward && !body.force) refuse(422, { message: 'Update is not a fast forward' });
      hub.refs.set(name, body.sha);
      return { json: {} };
    },
    [`DELETE ${at}/git/refs/heads(?:/|%2F)(.+)`]: (_, name) =>
      hub.refs.delete(name) ? { status: 204 } : refuse(422, { message: 'Reference does not exist' }),
    [`GET ${at}/pulls`]: ({ query }) => {
      // A head without its owner is ignored.
      const branch = query.get('head')?.split('org:')[1];
      const found = hub.pulls.filter((it) => query.get('state') === 'all' || it.state === 'open');
      return paged(
        found
          .filter((it) => !branch || (it.branch === branch && !it.fork))
          .map(pull)
          .reverse(),
        query,
      );
    },
    [`POST ${at}/pulls`]: ({ body: { title, body, draft, head: branch, base } }) => {
      sized({ title, body });
      if (!hub.refs.has(branch) || !hub.refs.has(base)) invalid('head or base is invalid');
      if (hub.pulls.some((it) => it.branch === branch && it.state === 'open' && !it.fork)) {
        invalid(`A pull request already exists for org:${branch}.`);
      }
      if (draft && !knobs.drafts) invalid('Draft pull requests are not supported in this repository.');
      return { status: 201, json: pull(hub.openPull({ title, body, draft, branch, base })) };
    },
    [`GET ${at}/pulls/(\\d+)`]: (_, number) => ({ json: pull(hub.pulls[number - 1] ?? missing()) }),
    [`PATCH ${at}/pulls/(\\d+)`]: ({ body }, number) => {
      sized(body);
      return { json: pull(Object.assign(hub.pulls[number - 1], body)) };
    },
    [`GET ${at}/issues/(\\d+)/comments`]: ({ query }, number) =>
      paged(hub.comments.filter((it) => it.number === Number(number)).map(comment), query),
    [`POST ${at}/issues/(\\d+)/comments`]: ({ body }, number) => {
      sized(body);
      const author = knobs.app ? 'lookout[bot]' : 'lookout';
      hub.comments.push({ id: hub.comments.length + 1, number: Number(number), author, body: body.body });
      return { status: 201, json: comment(hub.comments.at(-1)) };
    },
    [`PATCH ${at}/issues/comments/(\\d+)`]: ({ body }, id) => {
      sized(body);
      return { json: comment(Object.assign(hub.comments[id - 1], body)) };
    },
  };
}

const HOUR = 3_600_000;

/** 5,000 requests in an hour from the first, and of those that create content, 80 a minute and 500 an hour. */
function limits() {
  let [used, resetAt, writes] = [0, 0, []];
  return ({ method }, now) => {
    if (now >= resetAt) [used, resetAt] = [0, now + HOUR];
    const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.ceil(resetAt / 1000)) };
    if (++used > 5000) refuse(403, { message: 'API rate limit exceeded' }, spent);
    if (method === 'GET') return;
    writes = writes.filter((time) => time > now - HOUR);
    const freeAt = Math.max((writes.at(-80) ?? 0) + 60_000, (writes.at(-500) ?? 0) + HOUR);
    const wait = { 'retry-after': String(Math.ceil((freeAt - now) / 1000)) };
    if (freeAt > now) refuse(403, { message: 'You have exceeded a secondary rate limit' }, wait);
    writes.push(now);
  };
}

/** GitHub Enterprise's API for the repository org/gitops. */
export async function startGithub() {
  const admit = limits();
  const world = await startHub('github', routes, admit);
  /** Counts requests that another user of the token makes, evenly over the last `ms`. */
  function spend(method, count, ms = 0) {
    for (let left = count - 1; left >= 0; left--) admit({ method }, world.knobs.now() - (ms * left) / count);
  }
  return { ...world, spend };
}
