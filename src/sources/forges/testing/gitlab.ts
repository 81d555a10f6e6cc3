import { blobOf, pageOf, refuse, startHub } from './hub.ts';

const at = '/api/v4/projects/org%2Fgitops';

const missing = () => refuse(404, { message: '404 Not found' });

function paged(items, query) {
  const { json, next } = pageOf(items, query, 20);
  const link = `<http://elsewhere.invalid/?page=${next}>; rel="next"`;
  return { json, headers: { 'x-next-page': next || '', ...(next && { link }) } };
}

function routes(hub) {
  const note = ({ id, body, author }) => ({ id, body, author: { username: author } });
  const request = (it) => ({
    id: 9000 + it.number,
    iid: it.number,
    web_url: `https://gitlab.example/org/gitops/-/merge_requests/${it.number}`,
    title: it.title,
    description: it.body || null,
    state: it.state === 'open' ? 'opened' : it.state,
    author: { username: it.author },
    source_branch: it.branch,
    source_project_id: it.fork ? 2 : 1,
    target_project_id: 1,
    sha: hub.refs.get(it.branch) ?? it.head,
    merged_at: it.commit ? '2026-03-01T11:00:00.000Z' : null,
    merge_commit_sha: it.style === 'merge' ? it.commit : null,
    squash_commit_sha: it.style === 'squash' ? it.commit : null,
  });
  /** Yields the text as it is stored, and obeys its quick action. */
  function written(number, text) {
    if (/^\/merge\b/m.test(text)) hub.merge({ number }, 'merge');
    return text.replaceAll('\r', '').trimEnd();
  }
  function describe(pull, { title, description }) {
    if (title.length > 255) refuse(400, { message: { title: ['is too long (maximum is 255 characters)'] } });
    Object.assign(pull, { title, draft: title.startsWith('Draft: '), body: written(pull.number, description) });
    return request(pull);
  }
  return {
    'GET /api/v4/user': () => ({ json: { username: 'lookout' } }),
    [`GET ${at}`]: () => ({ json: { permissions: { project_access: { access_level: 30 }, group_access: null } } }),
    [`GET ${at}/repository/branches/([^/]+)`]: (_, name) => ({
      json: { commit: { id: hub.refs.get(name) ?? missing() } },
    }),
    [`DELETE ${at}/repository/branches/([^/]+)`]: (_, name) => (hub.refs.delete(name) ? { status: 204 } : missing()),
    [`GET ${at}/repository/files/([^/]+)`]: ({ query }, path) => ({
      json: { blob_id: blobOf((hub.tree(query.get('ref'))?.[path] ?? missing()).text) },
    }),
    [`GET ${at}/repository/commits`]: ({ query }) =>
      paged(
        hub.history(query.get('ref_name')).map(({ message, parents }) => ({ message, parent_ids: parents })),
        query,
      ),
    [`GET ${at}/repository/commits/(\\w+)/diff`]: ({ query }, id) =>
      paged(
        hub.changed(id).map((path) => ({ old_path: path, new_path: path })),
        query,
      ),
    [`POST ${at}/repository/commits`]: ({ body: { branch, start_sha: start, force, commit_message, actions } }) => {
      if (hub.refs.has(branch) && start && !force) {
        refuse(400, { message: `A branch called '${branch}' already exists. Switch to that branch to make changes` });
      }
      const parent = start ?? hub.refs.get(branch) ?? refuse(400, { message: 'You can only edit files on a branch' });
      const files = { ...hub.tree(parent) };
      for (const { action, file_path: path, content, encoding } of actions) {
        if ((action === 'create') === path in files)
          refuse(400, { message: 'A file with this name is or is not there' });
        const text = encoding === 'base64' ? Buffer.from(content, 'base64').toString() : content;
        if (action === 'delete') delete files[path];
        else files[path] = { mode: '100644', ...files[path], text };
      }
      hub.refs.set(branch, hub.store([parent], files, commit_message));
      return { status: 201, json: { id: hub.refs.get(branch) } };
    },
    [`GET ${at}/merge_requests`]: ({ query }) => {
      const fits = (it) => ['state', 'source_branch'].every((key) => !query.has(key) || it[key] === query.get(key));
      return paged(hub.pulls.map(request).filter(fits).reverse(), query);
    },
    [`POST ${at}/merge_requests`]: ({ body }) => {
      const { source_branch: branch, target_branch: base } = body;
      if (hub.pulls.some((it) => it.branch === branch && it.state === 'open' && !it.fork)) {
        refuse(409, { message: ['Another open merge request already exists for this source branch'] });
      }
      return { status: 201, json: describe(hub.openPull({ branch, base }), body) };
    },
    [`GET ${at}/merge_requests/(\\d+)`]: (_, iid) => ({ json: request(hub.pulls[iid - 1] ?? missing()) }),
    [`PUT ${at}/merge_requests/(\\d+)`]: ({ body }, iid) => ({ json: describe(hub.pulls[iid - 1] ?? missing(), body) }),
    [`GET ${at}/merge_requests/(\\d+)/notes`]: ({ query }, iid) =>
      paged(hub.comments.filter((it) => it.number === Number(iid)).map(note), query),
    [`POST ${at}/merge_requests/(\\d+)/notes`]: ({ body }, iid) => {
      const number = Number(iid);
      hub.comments.push({ id: hub.comments.length + 1, number, author: 'lookout', body: written(number, body.body) });
      return { status: 201, json: note(hub.comments.at(-1)) };
    },
    [`PUT ${at}/merge_requests/(\\d+)/notes/(\\d+)`]: ({ body }, iid, id) => ({
      json: note(Object.assign(hub.comments[id - 1], { body: written(Number(iid), body.body) })),
    }),
  };
}

/** GitLab's API for the project org/gitops. */
export const startGitlab = () => startHub('gitlab', routes);
