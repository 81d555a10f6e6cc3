/**
 * `host/org/repo`, or a path on disk: the same for every way to write one repository, and free of credentials.
 * Ports are left out, since SSH and HTTPS use different ones.
 */
export function plainAddress(address: string): string {
  const text = address.trim().toLowerCase().replaceAll('\\', '/');
  const url = /^[a-z][a-z\d+.-]*:\/\/(?:.*@)?(\[[^\]]*\]|[^/:]*)(?::\d*)?([^?#]*)/.exec(text);
  const [, host = '', path = text] = url ?? /^(?:[^/]*@)?([^/:]{2,}):(.*)$/.exec(text) ?? [];
  const parts = path.split('/').filter((part) => !['', '.', '.git', '_git'].includes(part));
  // GitHub, GitLab and Azure DevOps serve SSH under names of their own, and Azure adds a version to the path.
  const site = text.startsWith('file:') ? '' : host.replace(/^(www|ssh|altssh)\./, '');
  if (site === 'dev.azure.com' && parts[0] === 'v3') parts.shift();
  return [site, ...parts].join('/').replace(/\.git$/, '');
}
