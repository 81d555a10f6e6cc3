import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_COMMITTER_DATE: '2026-03-01T11:00:00Z' };

/** A real repository in `folder`. `commit` writes these files, deletes those given as null, and yields the id. */
export function createRepository(folder) {
  const git = (args, input?) => execFileSync('git', args, { cwd: folder, env, input, stdio: 'pipe' });
  mkdirSync(folder, { recursive: true });
  git(['init', '-qb', 'main', '--template=']);
  function commit(subject, files) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else writeFileSync(path, content as string);
    }
    git(['add', '-A']);
    git(['-c', 'user.name=deployer', '-c', 'user.email=', 'commit', '-qm', subject]);
    return git(['rev-parse', 'HEAD']).toString().trim();
  }
  return { git, commit };
}
