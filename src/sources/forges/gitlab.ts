import type { Gitlab } from '@gitbeaker/rest';
import { z } from 'zod';
import type { HttpRequest } from '../../domain/http.ts';
import type { Api } from './api.ts';
import { branchMoved, failureOf, unlessMissing } from './failure.ts';
import type { Branches, Entry, Pull, Pulls } from './ports.ts';
import { mergedAs, optionalText } from './shapes.ts';

type Resource =
  'Branches' | 'Commits' | 'RepositoryFiles' | 'MergeRequests' | 'MergeRequestNotes' | 'Users' | 'Projects';
type Client = Pick<InstanceType<typeof Gitlab<false>>, Resource>;
type Options = NonNullable<ConstructorParameters<typeof Gitlab<false>>[0]>;

const perPage = 100;

const user = z.object({ username: z.string() });
const access = z.object({ access_level: z.number() }).nullish();
const note = z.object({ id: z.number(), body: optionalText, author: user.nullish() });

const request = z
  .object({
    iid: z.number(),
    web_url: z.string(),
    title: z.string(),
    description: optionalText,
    state: z.string(),
    author: user.nullish(),
    source_branch: z.string(),
    source_project_id: z.number().nullish(),
    target_project_id: z.number().nullish(),
    sha: optionalText,
    merged_at: optionalText,
    merge_commit_sha: optionalText,
    squash_commit_sha: optionalText,
  })
  .transform((it): Pull => {
    // A fast-forward makes no merge commit. `locked` is the moment of merging.
    const commit = it.merge_commit_sha || it.squash_commit_sha || it.sha;
    const unmerged = { state: it.state === 'closed' ? 'closed' : 'open' } as const;
    const status = it.state === 'merged' ? mergedAs(commit, it.merged_at) : unmerged;
    const [author, branch] = [it.author?.username ?? '', it.source_branch];
    return {
      number: it.iid,
      url: it.web_url,
      title: it.title,
      body: it.description,
      author,
      branch,
      head: it.sha,
      status,
      ...(it.source_project_id !== it.target_project_id && { fork: true }),
    };
  });

function gitlabBranches(client: Client, project: string): Branches {
  const tip = async (branch: string) => (await unlessMissing(client.Branches.show(project, branch)))?.commit.id;

  async function entry(commit: string, path: string): Promise<Entry | undefined> {
    const file = await unlessMissing(client.RepositoryFiles.show(project, path, commit));
    // The mode stays as it is, since GitLab changes one only when asked to.
    return file && { blob: file.blob_id, mode: '100644' };
  }

  return {
    entry,
    async head(branch) {
      const id = await tip(branch);
      if (!id) return undefined;
      const history = await client.Commits.all(project, { refName: id, perPage });
      const diffs = await client.Commits.showDiff(project, id, { perPage });
      const files = [];
      for (const path of new Set(diffs.flatMap((diff) => [diff.old_path, diff.new_path]))) {
        files.push({ path, blob: (await entry(id, path))?.blob ?? null });
      }
      return { id, files, parents: history[0]?.parent_ids ?? [], messages: history.map(({ message }) => message) };
    },

    async write({ change: { branch, base, edits }, message }, replacing) {
      const actions = edits.map(({ path: filePath, before, after }) => {
        if (after === null) return { action: 'delete' as const, filePath };
        const action = before === null ? ('create' as const) : ('update' as const);
        return { action, filePath, encoding: 'base64' as const, content: Buffer.from(after).toString('base64') };
      });
      if (replacing && (await tip(branch)) !== replacing) throw branchMoved();
      const options = { startSha: base.commit, force: Boolean(replacing) };
      await client.Commits.create(project, branch, message, actions, options).catch((error: unknown) => {
        throw /A branch called .* already exists/.test(failureOf(error).message) ? branchMoved() : error;
      });
    },

    async remove(branch, id) {
      if ((await tip(branch)) !== id) throw branchMoved();
      await client.Branches.remove(project, branch);
    },
  };
}

function gitlabPulls(client: Client, projectId: string): Pulls {
  const { MergeRequests: requests, MergeRequestNotes: notes } = client;
  return {
    draftMark: { written: 'Draft: ', read: /^(draft:|\[draft\]|\(draft\))\s*/i },
    async find({ branch }) {
      const all = await requests.all({ projectId, sourceBranch: branch, perPage });
      // Anyone can open one from a fork's branch of the same name.
      const own = all.findLast((each) => each.source_project_id === each.target_project_id);
      return own && request.parse(own);
    },
    get: async (number) => request.parse(await requests.show(projectId, number)),
    async open(page) {
      const options = { projectId, state: 'opened', perPage, page, showExpanded: true } as const;
      const { data, paginationInfo } = await requests.all<true, 'offset'>(options);
      return { items: z.array(request).parse(data), more: Boolean(paginationInfo.next) };
    },
    async create({ branch, base, title, body }) {
      const options = { description: body, removeSourceBranch: true };
      return request.parse(await requests.create(projectId, branch, base.branch, title, options));
    },
    async describe(number, title, description) {
      await requests.edit(projectId, number, { title, description });
    },
    self: async () => user.parse(await client.Users.showCurrentUser()).username,
    async remarks(number, page) {
      const options = { sort: 'asc', perPage, page, showExpanded: true } as const;
      const { data, paginationInfo } = await notes.all<true, 'offset'>(projectId, number, options);
      const found = z.array(note).parse(data);
      const items = found.map(({ id, body, author }) => ({ id, body, author: author?.username ?? '' }));
      return { items, more: Boolean(paginationInfo.next) };
    },
    async addRemark(number, body) {
      await notes.create(projectId, number, body);
    },
    async editRemark(number, id, body) {
      await notes.edit(projectId, number, id, { body });
    },
    async mayPush() {
      const rights = z.object({ permissions: z.object({ project_access: access, group_access: access }) });
      const { permissions } = rights.parse(await client.Projects.show(projectId));
      const levels = Object.values(permissions).flatMap((each) => each?.access_level ?? []);
      const developer = 30;
      return levels.length ? Math.max(...levels) >= developer : undefined;
    },
  };
}

function snakeCase(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(snakeCase);
  if (typeof value !== 'object' || value === null) return value;
  const given = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return Object.fromEntries(
    given.map(([key, inner]) => [key.replace(/[A-Z]/g, '_$&').toLowerCase(), snakeCase(inner)]),
  );
}

/** Gitbeaker builds the requests and `api` sends them, so Gitbeaker holds no credentials, and follows and repeats nothing. */
export async function openGitlab(api: Api, project: string): Promise<{ pulls: Pulls; branches: Branches }> {
  const sdk = await import('@gitbeaker/rest');
  function requester(service: { url: string }) {
    const prefix = service.url.slice(service.url.indexOf('/api/v4') + '/api/v4'.length).replace(/\/$/, '');
    const sender =
      (method: HttpRequest['method']) =>
      async (endpoint: string, options: { body?: object; searchParams?: object } = {}) => {
        const query = new URLSearchParams(snakeCase(options.searchParams ?? {}) as Record<string, string>);
        const body = method === 'DELETE' ? undefined : snakeCase(options.body);
        const { status, json, more } = await api(method, `${prefix}/${endpoint}?${query}`, body);
        return { status, body: json, headers: more ? { 'x-next-page': `${Number(query.get('page')) + 1}` } : {} };
      };
    return {
      get: sender('GET'),
      post: sender('POST'),
      put: sender('PUT'),
      patch: sender('PATCH'),
      delete: sender('DELETE'),
    };
  }
  const options = { requesterFn: requester, queryTimeout: null } as Options;
  const client: Client = {
    Branches: new sdk.Branches(options),
    Commits: new sdk.Commits(options),
    RepositoryFiles: new sdk.RepositoryFiles(options),
    MergeRequests: new sdk.MergeRequests(options),
    MergeRequestNotes: new sdk.MergeRequestNotes(options),
    Users: new sdk.Users(options),
    Projects: new sdk.Projects(options),
  };
  return { pulls: gitlabPulls(client, project), branches: gitlabBranches(client, project) };
}
