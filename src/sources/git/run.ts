import { messageOf } from '../../domain/errors.ts';
import type { RepositoryConfig } from '../../domain/git.ts';

/** Its message ends a sentence about a repository. It never quotes git, whose words may hold a server's. */
export class GitFailure extends Error {}

export interface GitRun {
  /** A bare repository, or any folder for a command that needs none. */
  folder: string;
  signal: AbortSignal;
  /** Only for a command that contacts the repository: it brings the credentials. */
  remote?: RepositoryConfig;
  input?: string;
}

const INHERITED = /^(PATH|SYSTEMROOT|SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY)$/i;

const SETTINGS = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'credential.helper': '',
  'http.followRedirects': 'false',
  'fetch.recurseSubmodules': 'false',
  'gc.autoDetach': 'false',
};

const failures: [RegExp, string][] = [
  [/stale info|cannot lock ref/, 'the branch changed during the push'],
  [/\[remote rejected\]/, 'it refused the push. Let Lookout write branches under lookout/, and check its push rules'],
  [/spawn git ENOENT/, 'git is not installed. Install it, and put it on the PATH'],
  [
    /Authentication failed|could not read (Username|Password)|error: 40[13]/,
    'it refused the credentials. Check its token or basicAuth',
  ],
  [/error: 30\d/, 'it answered with a redirect, which is never followed. Use the final address'],
  [/couldn't find remote ref/, 'it has no such branch. Check its branch'],
  [/dubious ownership/, 'its folder belongs to another user. Run Lookout as its owner'],
  [/not found|not appear to be a git repo|not valid: is this/, 'there is no repository at its url'],
  [/certificate|SSL|TLS/, 'its certificate is not trusted. Set caFile'],
  [
    /resolve (host|proxy)|connect to|Connection (refused|reset)/,
    'it cannot be reached. Check its url, and the network',
  ],
  [/No space left/, 'the disk that holds its mirror is full'],
  [/error: (429|5\d\d)/, 'its server is overloaded or unwell'],
];

/** Settings reach git through the environment, which unlike arguments other users cannot see. */
function remoteSettings({ url, token, basicAuth, headers = {}, caFile, timeout }: RepositoryConfig): string[][] {
  const login = basicAuth ? `${basicAuth.username}:${basicAuth.password()}` : token && `x-access-token:${token()}`;
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value().replace(/[\r\n]/g, '')}`);
  if (login) lines.push(`Authorization: Basic ${Buffer.from(login).toString('base64')}`);
  return [
    [`protocol.${/^https?(?=:)/.exec(url)?.[0] ?? 'file'}.allow`, 'always'],
    // Ends git's HTTP helper too, which outlives a git that was killed.
    ['http.lowSpeedLimit', '1'],
    ['http.lowSpeedTime', String(Math.ceil(timeout / 1000) + 1)],
    ...lines.map((line) => ['http.extraHeader', line]),
    ...(caFile ? [['http.sslCAInfo', caFile]] : []),
  ];
}

/** Nothing of the user's own Git configuration applies. */
function environment(remote: RepositoryConfig | undefined): Record<string, string | undefined> {
  const settings = [
    ...Object.entries(SETTINGS),
    ['protocol.allow', 'never'],
    ...(remote ? remoteSettings(remote) : []),
  ];
  return Object.fromEntries([
    ...Object.entries(process.env).filter(([name]) => INHERITED.test(name)),
    ...Object.entries({
      LC_ALL: 'C',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_TERMINAL_PROMPT: '0',
      GIT_LITERAL_PATHSPECS: '1',
      GIT_TEMPLATE_DIR: '',
      GIT_CONFIG_COUNT: String(settings.length),
    }),
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}

/** Rejects as soon as the signal aborts, whatever becomes of the work. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new GitFailure('it did not answer in time'));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Runs one command and yields its output. It throws only GitFailure. */
export async function git(args: string[], { folder, signal, remote, input }: GitRun): Promise<Buffer> {
  const { simpleGit } = await import('simple-git');
  const env = environment(remote);
  try {
    const client = simpleGit({
      baseDir: folder,
      abort: signal,
      input: () => input,
      completion: { onClose: true, onExit: false },
      allowEnvironment: Object.keys(env),
      allowConfig: Object.keys(env).flatMap((name) => (name.startsWith('GIT_CONFIG_KEY_') ? [env[name] ?? ''] : [])),
    }).env(env);
    const output = args[0] === 'cat-file' ? client.binaryCatFile(args.slice(1)) : client.raw(args);
    return Buffer.from(await untilAborted(output, signal));
  } catch (error) {
    if (signal.aborted) throw new GitFailure('it did not answer in time');
    const known = failures.find(([pattern]) => pattern.test(messageOf(error)));
    throw new GitFailure(known?.[1] ?? `git ${args[0]} failed`);
  }
}
