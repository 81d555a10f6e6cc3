import type { Octokit } from '@octokit/rest';
import { z } from 'zod';
import type { HttpRequest } from '../../domain/http.ts';
import type { Api } from './api.ts';
import { branchMoved, failureOf, unlessMissing } from './failure.ts';
import type { Branches, Change, Entry, Pull, Pulls } from './ports.ts';
import { account, pullShape, pushRight, remarkShape } from './shapes.ts';

interface Repository {
  owner: string;
  repo: string;
}

const PER_PAGE = 100;

function githubBranches({ git, repos }: Octokit['rest'], at: Repository): Branches {
  async function tip(branch: string): Promise<string | undefined> {
    return (await unlessMissing(git.getRef({ ...at, ref: `heads/${branch}` })))?.data.object.sha;
  }
  async function treeOf(commit: string): Promise<string> {
    return (await git.getCommit({ ...at, commit_sha: commit })).data.tree.sha;
  }

  return {
    async head(branch) {
      const id = await tip(branch);
      if (!id) return undefined;
      const { data } = await repos.getCommit({ ...at, ref: id });
      const history = await repos.listCommits({ ...at, sha: id, per_page: PER_PAGE });
      const files = (data.files ?? []).flatMap(({ filename, status, sha, previous_filename: old }) => [
        { path: filename, blob: status === 'removed' ? null : sha },
        ...(status === 'renamed' && old ? [{ path: old, blob: null }] : []),
      ]);
      const messages = history.data.map(({ commit }) => commit.message);
      return { id, files, messages, parents: data.parents.map(({ sha }) => sha) };
    },

    // Only a tree tells a file's mode, and a recursive one may be cut short.
    async entry(commit, path) {
      let entry: Entry = { blob: await treeOf(commit), mode: '040000' };
      for (const name of path.split('/')) {
        if (entry.mode !== '040000') return { blob: entry.blob, mode: 'below a file' };
        const found = (await git.getTree({ ...at, tree_sha: entry.blob })).data.tree.find((each) => each.path === name);
        if (!found) return undefined;
        entry = { blob: found.sha ?? '', mode: found.mode ?? '' };
      }
      return entry;
    },

    async write({ change: { branch, base, edits }, message, modes }, replacing) {
      const entries = edits.map(({ path, after }) => ({
        path,
        type: 'blob' as const,
        mode: modes.get(path) === '100755' ? ('100755' as const) : ('100644' as const),
        ...(after === null ? { sha: null } : { content: after }),
      }));
      const tree = await git.createTree({ ...at, base_tree: await treeOf(base.commit), tree: entries });
      const { sha } = (await git.createCommit({ ...at, message, tree: tree.data.sha, parents: [base.commit] })).data;
      if (replacing) {
        if ((await tip(branch)) !== replacing) throw branchMoved();
        await git.updateRef({ ...at, ref: `heads/${branch}`, sha, force: true });
        return;
      }
      await git.createRef({ ...at, ref: `refs/heads/${branch}`, sha }).catch((error: unknown) => {
        throw /Reference already exists/.test(failureOf(error).message) ? branchMoved() : error;
      });
    },

    async remove(branch, id) {
      if ((await tip(branch)) !== id) throw branchMoved();
      await git.deleteRef({ ...at, ref: `heads/${branch}` });
    },
  };
}

function githubPulls({ pulls, issues, users, repos }: Octokit['rest'], at: Repository, api: Api): Pulls {
  async function create(change: Change): Promise<Pull> {
    const { title, body, draft, branch, base } = change;
    try {
      return pullShape.parse((await pulls.create({ ...at, title, body, draft, head: branch, base: base.branch })).data);
    } catch (error) {
      if (!draft || !/draft pull requests are not supported/i.test(failureOf(error).message)) throw error;
      return create({ ...change, draft: false });
    }
  }

  /** An app's token has no user, and learns its name only here. GraphQL is beside the REST API, not below it. */
  async function app(): Promise<string> {
    const { json } = await api('POST', '/../graphql', { query: '{ viewer { login } }' });
    const { login } = z.object({ data: z.object({ viewer: account }) }).parse(json).data.viewer;
    return login.replace(/(\[bot\])?$/, '[bot]');
  }

  return {
    create,
    async find({ branch }) {
      const { data } = await pulls.list({ ...at, head: `${at.owner}:${branch}`, state: 'all', per_page: PER_PAGE });
      const found = z.array(pullShape).parse(data);
      return found.findLast((pull) => pull.branch === branch);
    },
    get: async (number) => pullShape.parse((await pulls.get({ ...at, pull_number: number })).data),
    async open(page) {
      const { data, headers } = await pulls.list({ ...at, state: 'open', per_page: PER_PAGE, page });
      return { items: z.array(pullShape).parse(data), more: 'x-more' in headers };
    },
    async describe(number, title, body) {
      await pulls.update({ ...at, pull_number: number, title, body });
    },
    async self() {
      try {
        return account.parse((await users.getAuthenticated()).data).login;
      } catch (error) {
        if (failureOf(error).details.status !== 403) throw error;
        return app();
      }
    },
    async remarks(number, page) {
      const { data, headers } = await issues.listComments({ ...at, issue_number: number, per_page: PER_PAGE, page });
      return { items: z.array(remarkShape).parse(data), more: 'x-more' in headers };
    },
    async addRemark(number, body) {
      await issues.createComment({ ...at, issue_number: number, body });
    },
    async editRemark(_number, id, body) {
      await issues.updateComment({ ...at, comment_id: id, body });
    },
    // An app's token is told that it may do nothing, whatever it may.
    mayPush: async () => pushRight.parse((await repos.get({ ...at })).data) || undefined,
  };
}

/** Octokit builds the requests and `api` sends them, so Octokit holds no credentials, and follows and repeats nothing. */
export async function openGithub(
  api: Api,
  url: string,
  project: string,
): Promise<{ pulls: Pulls; branches: Branches }> {
  const { Octokit } = await import('@octokit/rest');
  async function fetch(address: string, init: { method: HttpRequest['method']; body?: string }): Promise<Response> {
    const sent = init.body ? JSON.parse(init.body) : undefined;
    const { status, json, more } = await api(init.method, address.slice(url.length), sent);
    return status === 204
      ? new Response(null, { status })
      : Response.json(json, { headers: more ? { 'x-more': '1' } : {} });
  }
  const quiet = (): void => undefined;
  const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  const { rest } = new Octokit({ baseUrl: url, log, request: { fetch, log } });
  const [owner = '', repo = ''] = project.split('/');
  return { pulls: githubPulls(rest, { owner, repo }, api), branches: githubBranches(rest, { owner, repo }) };
}
