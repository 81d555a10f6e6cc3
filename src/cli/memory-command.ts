import { type Command, Option } from 'commander';
import { standings } from '../domain/memory.ts';
import { exit } from './exit.ts';
import { oneOf } from './flags.ts';

type Action = 'list' | 'show' | 'confirm' | 'correct' | 'forget' | 'note' | 'import';

/** Adds the subcommands of `lookout memory`. `shared` makes flags that mean the same in every command. */
export function addMemoryActions(memory: Command, shared: (...names: string[]) => Option[]): void {
  function action(name: Action, usage: string, description: string, options: Option[] = []): void {
    const added = memory.command(`${name} ${usage}`, { isDefault: name === 'list' }).description(description);
    for (const option of [...options, ...shared('config', 'format')]) added.addOption(option);
    added.action(async () =>
      exit(await (await import('./memory-actions.ts')).runMemory(name, added.args, added.opts())),
    );
  }
  const [namespace] = shared('namespace') as [Option];
  namespace.description = 'the namespace of that object';

  action('list', '[word...]', 'list the entries that hold every word, last seen first (the default)', [
    oneOf(new Option('--standing <standing>', 'only these; "proposed" are the notes that wait'), standings),
  ]);
  action('show', '<id>', 'print one entry');
  action('confirm', '<id>', "vouch for an entry, or accept a model's note");
  action('correct', '<id> [text...]', 'say what the cause really was, or reword a note', [
    new Option('--wrong', 'the diagnosis was wrong, and the real cause is not known'),
  ]);
  action('forget', '<id>', 'delete an entry');
  action('note', '<text...>', 'leave a note of at most 500 characters', [
    new Option('--about <kind/name>', 'the object that it is about, such as deploy/api'),
    namespace,
  ]);
  action(
    'import',
    '<path...>',
    'import past incidents: JSON lines, CSV, Markdown postmortems, or folders (- is stdin)',
  );
}
