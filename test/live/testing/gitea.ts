import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { until } from './lab.ts';
import { freePort } from './lookout.ts';
import { condaTool } from './tools.ts';

/** Gitea refuses to run as root. */
function unprivileged() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

const settings = (folder, port) => `
RUN_MODE = prod
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[log]
LEVEL = Warn
`;

/**
 * A real Gitea on a free loopback port. `user` and `token` are Lookout's, with the rights that docs/forges.md names.
 * The methods act as `owner`, a person. Anyone can read a repository, so after `lab('expose', String(port))` the
 * lab's pods can, at its url with LAB_NODE_IP for 127.0.0.1.
 */
export async function startGitea() {
  const program = join(await condaTool(['gitea=1.25.5']), 'gitea');
  const folder = mkdtempSync(join(tmpdir(), 'lookout-gitea-'));
  const [port, account, config] = [await freePort(), unprivileged(), join(folder, 'app.ini')];
  const [url, owner, user, password] = [`http://127.0.0.1:${port}`, 'deployer', 'lookout', randomUUID()];
  writeFileSync(config, settings(folder, port));
  if (account) for (const path of [folder, config]) chownSync(path, account.uid, account.gid);
  const options = { ...account, cwd: folder, env: { PATH: '/usr/local/bin:/usr/bin:/bin', HOME: folder } };
  const server = spawn(program, ['web', '-c', config], options);
  const closed = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.on('exit', kill);
  let log = '';
  for (const stream of [server.stdout, server.stderr]) {
    stream.on('data', (chunk) => {
      log = `${log}${chunk}`.slice(-3000);
    });
  }
  await until('Gitea', async () => server.exitCode !== null || (await fetch(`${url}/api/v1/version`)).ok);
  if (server.exitCode !== null) throw new Error(`Gitea did not start:\n${log}`);

  async function createUser(name, scopes) {
    const who = ['--username', name, '--email', `${name}@example.com`, '--password', password];
    const rights = ['--must-change-password=false', '--access-token', '--access-token-scopes', scopes];
    const args = ['admin', 'user', 'create', '-c', config, ...who, ...rights];
    return /\b[\da-f]{40}\b/.exec((await promisify(execFile)(program, args, options)).stdout)[0];
  }
  const ownerToken = await createUser(owner, 'all');
  const token = await createUser(user, 'write:repository,write:issue,read:user');

  /** A request below /api/v1, as the owner. */
  async function api(method, path, json = undefined) {
    const headers = { authorization: `token ${ownerToken}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(json) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : null;
  }
  const at = (name) => `/repos/${owner}/${name}`;

  /** Writes these files, deletes those given as null, and yields the commit's id. */
  async function commit(name, message, files, branch = 'main') {
    const changes = Object.entries(files).map(async ([path, text]) => {
      const old = await api('GET', `${at(name)}/contents/${path}?ref=${branch}`).catch(() => undefined);
      if (text === null) return { operation: 'delete', path, sha: old.sha };
      const content = Buffer.from(text as string).toString('base64');
      return { operation: old?.sha ? 'update' : 'create', path, sha: old?.sha, content };
    });
    return (await api('POST', `${at(name)}/contents`, { branch, message, files: await Promise.all(changes) })).commit
      .sha;
  }

  return {
    url,
    port,
    owner,
    user,
    token,
    api,
    commit,
    /** With `files` as the first commit on main. Yields the address to clone. */
    async createRepository(name, files = { 'README.md': `${name}\n` } as object) {
      await api('POST', '/user/repos', { name, default_branch: 'main' });
      await api('PUT', `${at(name)}/collaborators/${user}`, { permission: 'write' });
      await commit(name, 'Start', files);
      return `${url}/${owner}/${name}.git`;
    },
    /** Marks a draft as ready, merges it by `merge`, `squash` or `rebase`, and yields the new commit on the base. */
    async merge(name, number, style = 'merge') {
      const path = `${at(name)}/pulls/${number}`;
      const { title, base } = await api('GET', path);
      if (title.startsWith('WIP: ')) await api('PATCH', path, { title: title.slice(5) });
      // Gitea refuses until it has checked for conflicts.
      await until('the merge', () => api('POST', `${path}/merge`, { Do: style }).then(() => true), 60);
      return (await api('GET', `${at(name)}/branches/${base.ref}`)).commit.id;
    },
    /** In any state, as Gitea gives them. */
    pulls: (name) => api('GET', `${at(name)}/pulls?state=all&limit=50`),
    branches: async (name) => (await api('GET', `${at(name)}/branches?limit=50`)).map((each) => each.name).sort(),
    async stop() {
      process.off('exit', kill);
      kill();
      await closed;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
