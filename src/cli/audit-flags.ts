import { Option } from 'commander';
import { oneOf } from './flags.ts';

/** Spelt out, since the catalog would bring every check into each command's start-up. A test keeps it in step. */
const checks = 'pod-security, rbac, hygiene, isolation, versions, git-drift or cluster-drift';

/** Those that only `lookout audit` has. */
export function auditFlags(): Option[] {
  const format = new Option('-o, --format <format>', 'how to print the report').default('text');
  return [
    new Option('--repo <dir>', 'compare with these manifests: a folder, or one configured repository (default: all)'),
    new Option('--check <name>', `run only this check (repeatable): ${checks}`).argParser(
      (name, earlier: string[] = []) => [...earlier, ...name.split(',')],
    ),
    new Option('--target-version <minor>', 'the Kubernetes version of the coming upgrade (default: the next)'),
    oneOf(format, ['text', 'markdown', 'json', 'sarif']),
  ];
}
