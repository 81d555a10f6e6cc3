import { z } from 'zod';
import { forgeTypes, isRepositoryPath, type RepositoryConfig } from '../../../domain/git.ts';
import { oneCredential, serviceKeys } from '../service.ts';
import { filePath, httpUrl, lowerCase, mapping, reject, resolvePath, text, timeLimit, uniqueNames } from '../values.ts';

function address(dir: string): z.ZodType<string, string> {
  return text.transform((given, context) => {
    const value = given.trim();
    if (!/^[^/\\]{2,}:/.test(value)) return resolvePath(dir, value);
    const url = URL.canParse(value) ? new URL(value) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) {
      return reject(context, 'must start with http(s)://, or be a local path. SSH is not supported.');
    }
    if (url.username || url.password || url.search || url.hash) {
      return reject(context, 'must hold no credentials and no query. Use token or basicAuth.');
    }
    return url.href;
  });
}

const innerPath = text.transform((given, context) => {
  const path = given.trim().replace(/^(\.\/)+|\/+$/g, '');
  if (given.trim() === './' || path === '.') return '.';
  if (isRepositoryPath(path) && !path.includes('\\')) return path;
  return reject(context, "must start at the repository's root, as apps/shop does, with no .. and no backslash.");
});

const glob = text.transform((given, context) => {
  const pattern = given.trim().replace(/^(!?)(\.\/)+/, '$1');
  if (isRepositoryPath(pattern.replace(/^!/, '')) && !pattern.includes('\\')) return pattern;
  return reject(context, "must be a glob of files from the repository's root, such as apps/**.");
});

const origin = mapping({
  path: innerPath.describe('A folder, or one file of plain manifests.'),
  type: z
    .preprocess(lowerCase, z.enum(['plain', 'kustomize', 'helm']))
    .optional()
    .describe('Default: by the files in the folder.'),
  namespace: text.optional().describe('For objects that name none.'),
  clusters: z.array(text).min(1).optional().describe('The clusters that it is applied to. Default: all.'),
  valuesFiles: z.array(innerPath).optional().describe("For Helm: from the repository's root, in rising precedence."),
  release: text.optional().describe("For Helm: the release's name. Default: the folder's."),
}).superRefine(({ type, valuesFiles, release }, context) => {
  if (!type || type === 'helm' || !(valuesFiles || release)) return;
  context.addIssue({ code: 'custom', path: [release ? 'release' : 'valuesFiles'], message: 'is only for type: helm.' });
});

function forge(dir: string) {
  return mapping({
    type: z.preprocess(lowerCase, z.enum(forgeTypes)).describe('git pushes a branch only, and patch writes a file.'),
    url: httpUrl
      .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), 'must hold no credentials and no query.')
      .optional()
      .describe("The API's address. Default: from the repository's url."),
    project: text
      .regex(/^[\w.-]+(\/[\w.-]+)+$/, 'must be a path such as org/gitops.')
      .optional()
      .describe("Such as org/gitops. Default: from the repository's url."),
    dir: filePath(dir).optional().describe('For patch: the folder that the files go to.'),
  });
}

function forgeMistake(repository: RepositoryConfig): [path: string[], message: string] | undefined {
  const { type = 'git', url, project, dir } = repository.forge ?? {};
  if (type === 'patch' && !dir) return [['forge'], 'needs dir, the folder that patches are written to.'];
  if (type !== 'patch' && dir) return [['forge', 'dir'], 'is only for type: patch.'];
  if (type === 'git' || type === 'patch') {
    const [needless] =
      Object.entries({ url, project, reviewUpdates: repository.reviewUpdates }).find(([, set]) => set) ?? [];
    const path = needless === 'reviewUpdates' ? [] : ['forge'];
    return needless ? [[...path, needless], 'needs a forge of type github, gitlab, gitea or forgejo.'] : undefined;
  }
  if (!/^https?:/.test(repository.url) && !(url && project)) {
    return [['forge'], 'needs url and project, since the repository is a local path.'];
  }
  const credentials = repository.token ?? repository.basicAuth ?? repository.headers;
  if (credentials || !(repository.writable?.length || repository.reviewUpdates)) return undefined;
  return [[], `needs a token, to write to ${type}.`];
}

function usableForge(repository: RepositoryConfig, context: z.RefinementCtx): void {
  const [path, message] = forgeMistake(repository) ?? [];
  if (message) context.addIssue({ code: 'custom', path, message });
}

export function repositoriesSection(dir: string) {
  const keys = serviceKeys(dir);
  const repository = mapping({
    name: text.describe('The name in reports.'),
    ...keys,
    url: address(dir).describe('An HTTP(S) address, or a local path.'),
    branch: text
      .regex(/^(?![-/])(?!.*\.\.)[^\s~^:?*[\\]+$/, 'must be the name of one branch.')
      .optional()
      .describe("Default: the repository's default branch."),
    token: keys.token.describe('An access token, sent as the password of HTTP basic authentication.'),
    timeout: timeLimit.prefault('60s').describe('How long one fetch may take.'),
    writable: z.array(glob).optional().describe('Globs of the files that a proposal may change. Default: none.'),
    forge: forge(dir).optional().describe('Where proposals go. Default: a branch, with plain Git.'),
    aliases: z.array(text).optional().describe('The addresses by which Argo CD or Flux knows it, if not by url.'),
    origins: z.array(origin).optional().describe('Where the objects are that no controller traces to it.'),
    reviewUpdates: z.boolean().optional().describe('Comment on pull requests that update a chart or an image.'),
  });
  return z.array(repository.superRefine(oneCredential).superRefine(usableForge)).superRefine(uniqueNames);
}
