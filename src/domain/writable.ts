import picomatch from 'picomatch';

const MAX_PATH = 400;

/** Files that decide what runs or who reviews. A change to one can act before anybody has merged it. */
const GUARDED = [
  /^\.git(?!(ops|keep)$)/,
  /^git~\d/,
  /^\.(forgejo|circleci|buildkite|woodpecker|drone|travis|tekton|lighthouse|teamcity|semaphore|cirrus|ci)(\.|$)/,
  /^\.?(husky|lefthook|pre-commit-config|mergify|renovate|renovaterc|sops|lfsconfig|envrc|atlantis)\.(ya?ml|json5?|toml)$/,
  /^\.(husky|lefthook|renovaterc|lfsconfig|envrc)$/,
  /^(codeowners|owners|owners_aliases|jenkinsfile(\..*)?)$/,
  /^\.?(azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec|appveyor)\.(ya?ml|json)$/,
  /\.gitlab-ci\.ya?ml$/,
];

/** Why a proposal may not write this path, as the end of a sentence that begins with the path. */
export function whyUnwritable(path: string, globs: readonly string[]): string | undefined {
  if (path.length > MAX_PATH) return `is longer than ${MAX_PATH} characters`;
  if (/[\p{C}\p{Zl}\p{Zp}\\:]/u.test(path)) return 'holds a backslash, a colon or a character that cannot be seen';
  const parts = path.split('/');
  // Windows drops a name's last dots and spaces, and macOS takes two spellings of a letter for one.
  if (path !== path.normalize('NFC') || parts.some((part) => /^$|^[\s-]|[\s.]$/.test(part))) {
    return "is not a plain path from the repository's root";
  }
  if (parts.some((part) => GUARDED.some((name) => name.test(foldCase(part))))) {
    return 'controls Git, CI or reviews, which Lookout never changes';
  }
  const matches = (glob: string): boolean =>
    glob !== '' && picomatch.isMatch(path, glob, { dot: true, nonegate: true });
  const allowed = globs.some((glob) => !glob.startsWith('!') && matches(glob));
  const barred = globs.some((glob) => glob.startsWith('!') && matches(glob.slice(1)));
  return allowed && !barred ? undefined : "is outside the repository's `writable` paths";
}

/** Equal for names that some file system takes for the same. */
export function foldCase(name: string): string {
  return name.normalize('NFKC').toUpperCase().toLowerCase();
}
