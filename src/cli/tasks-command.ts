import { type Command, Option } from 'commander';
import { taskStates } from '../domain/tasks.ts';
import { exit } from './exit.ts';
import { oneOf } from './flags.ts';

export type TaskAction = 'list' | 'add' | 'show' | 'reply' | 'approve' | 'deny' | 'cancel';

/** Adds the subcommands of `lookout tasks`. `shared` makes flags that mean the same in every command. */
export function addTaskActions(tasks: Command, shared: (...names: string[]) => Option[]): void {
  function action(name: TaskAction, usage: string, description: string, options: Option[] = []): void {
    const added = tasks.command(`${name} ${usage}`.trim(), { isDefault: name === 'list' }).description(description);
    const server = new Option('--server <url>', 'the server to ask (default: server.publicUrl, else server.listen)');
    for (const option of [...options, server, ...shared('config', 'format')]) added.addOption(option);
    added.action(async () => exit(await (await import('./tasks.ts')).runTasks(name, added.args, added.opts())));
  }
  const wait = (): Option => new Option('--wait', 'until it is done or needs you, with progress on stderr');
  const call = (): Option => new Option('--call <id>', 'the call that is meant; approve needs it without a terminal');
  const [namespace] = shared('namespace') as [Option];
  namespace.description = 'only this namespace';

  action('list', '', 'list the cards, newest first (the default)', [
    oneOf(new Option('--state <state>', 'only these'), taskStates),
  ]);
  action('add', '<request...>', 'ask a question, or ask for an audit or a pull request', [
    new Option('--context <name>', 'a cluster (repeatable; default: those that the request names, or all)').argParser(
      (name, earlier: string[] = []) => [...earlier, name],
    ),
    namespace,
    new Option('--agent <name>', 'the agent profile (default: investigator)'),
    wait(),
  ]);
  action('show', '<id>', 'print a card, its clusters and its result', [wait()]);
  action('reply', '<id> <text...>', 'answer a blocked card, which then goes on', [wait()]);
  action('approve', '<id>', 'allow the one call that a card waits for', [call(), wait()]);
  action('deny', '<id>', 'refuse that call', [call(), wait()]);
  action('cancel', '<id>', 'stop a card and its children');
}
