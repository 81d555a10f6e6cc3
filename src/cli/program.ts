import { Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { LookoutError } from '../domain/errors.ts';
import { sentence } from '../domain/text.ts';
import { auditFlags } from './audit-flags.ts';
import { exit, exitCodes } from './exit.ts';
import { fleetFlags, formatFlag, investigateFlags, sourceFlags } from './flags.ts';
import { asInvoked, commandName } from './invocation.ts';
import { addMemoryActions } from './memory-command.ts';
import { addTaskActions } from './tasks-command.ts';

const examples = asInvoked(`
Examples:
  lookout investigate deploy/api -n shop     one workload
  lookout investigate -A                     the whole cluster
  lookout investigate --alert alert.json     whatever an alert is about
  lookout investigate --from ./cluster-dump  files, without a cluster
  lookout sweep                              what is new, still open or resolved

Exit codes: 0 it ran, 1 --fail-on was met or a check failed, 2 bad usage or
input, 3 the cluster or a server could not be reached.`);

/** A flag means the same in every command that takes it. */
function sharedFlags(...names: string[]): Option[] {
  return investigateFlags().filter((option) => names.includes(option.name()));
}

function sweepFlags(): Option[] {
  const [namespace, all] = sharedFlags('namespace', 'all-namespaces') as [Option, Option];
  namespace.description = 'only this namespace';
  all.description = 'every namespace (the default)';
  return [namespace, all, ...fleetFlags(), ...sharedFlags('format', 'fail-on')];
}

function askFlags(): Option[] {
  const [namespace, all] = sharedFlags('namespace', 'all-namespaces') as [Option, Option];
  namespace.description = 'where to look, unless the question says';
  return [
    namespace,
    all,
    ...fleetFlags(),
    formatFlag(),
    new Option('--replay <id|file>', 'show a stored run again, with no model or cluster').conflicts('resume'),
    new Option('--resume <id>', 'decide on the call that a run waits for, and go on'),
  ];
}

function proposeFlags(): Option[] {
  const drafting = ['repo', 'request', 'alert', 'from', 'namespace', 'allNamespaces', 'context', 'kubeconfig'];
  return [
    new Option('--repo <dir>', 'the manifests: a folder, or one configured repository (default: all configured)'),
    new Option('--request <text>', 'a change for the model to write, instead of a fix').conflicts(['alert', 'from']),
    new Option('--list', "list a server's proposals; the token comes from LOOKOUT_TOKEN").conflicts(drafting),
    new Option('--approve <id>', "show a proposal's diff, and approve it").conflicts([...drafting, 'list', 'deny']),
    new Option('--deny <id>', 'deny a proposal').conflicts([...drafting, 'list']),
    new Option('--digest <digest>', 'the diff that is meant; --approve needs it without a terminal'),
    new Option('--server <url>', 'the server to ask (default: server.publicUrl, else server.listen)'),
    ...sharedFlags('namespace', 'all-namespaces', 'alert'),
    ...sourceFlags(),
    formatFlag(),
  ];
}

function doctorFlags(): Option[] {
  const [namespace] = sharedFlags('namespace') as [Option];
  namespace.description = 'also check this namespace; with --manifest, where objects without one will go';
  const manifest = new Option('--manifest <file>', 'check rendered RBAC instead, with no cluster (- is stdin)');
  const live = ['context', 'kubeconfig', 'config'];
  return [manifest.conflicts([...live, 'allContexts']), namespace, ...sharedFlags(...live, 'all-contexts', 'format')];
}

/** Each action imports its own module, so that a command loads only what it uses. */
function createProgram(): Command {
  const program = new Command(commandName)
    .description(manifest.description)
    .version(manifest.version, '--version', 'print the version')
    .addHelpText('after', examples)
    .configureOutput({ writeErr: () => {} })
    .exitOverride();

  function command(name: string, description: string, options: Option[]): Command {
    const added = program.command(name).description(description);
    for (const option of options) added.addOption(option);
    return added;
  }

  command('investigate', 'find the root cause for an object, a namespace, a cluster or an alert', investigateFlags())
    .argument('[kind/name...]', 'as for kubectl: deploy/api, or deploy api')
    .addHelpText('after', examples)
    .action(async (words, flags) => exit(await (await import('./investigate.ts')).runInvestigate(words, flags)));

  command('sweep', 'list everything that is wrong now, as new, still open or resolved', sweepFlags()).action(
    async (flags) => exit(await (await import('./sweep.ts')).runSweep(flags)),
  );

  const auditing = [...sweepFlags().filter((flag) => !['format', 'prometheus'].includes(flag.name())), ...auditFlags()];
  command('audit', 'find drift, upgrade blockers, risky settings and missing safeguards', auditing).action(
    async (flags) => exit(await (await import('./audit.ts')).runAudit(flags)),
  );

  command('ask', 'answer a question with cited evidence', askFlags())
    .argument('[question...]', 'such as "why is checkout failing in shop?"')
    .action(async (words, flags) => exit(await (await import('./ask.ts')).runAsk(words, flags)));

  command(
    'propose',
    "print the fix as a diff against your manifests, or decide on a server's proposals",
    proposeFlags(),
  )
    .argument('[kind/name...]', 'as for kubectl: deploy/api, or deploy api')
    .action(async (words, flags) => {
      const remote = ['list', 'approve', 'deny', 'digest', 'server'].some((name) => name in flags);
      if (remote) return exit(await (await import('./propose-server.ts')).runProposeOnServer(words, flags));
      exit(await (await import('./propose.ts')).runPropose(words, flags));
    });

  const rulesFlags = [
    ...sharedFlags('prometheus', 'config'),
    ...sourceFlags().filter((option) => option.name() === 'context'),
    ...sharedFlags('format', 'fail-on'),
  ];
  command('rules', 'review alert rules against a live Prometheus', rulesFlags)
    .argument('[file...]', 'rule files (default: the rules that Prometheus has loaded)')
    .action(async (files, flags) => exit(await (await import('./rules.ts')).runRules(files, flags)));

  command('runbooks', 'list your runbooks, or check them for mistakes', sharedFlags('config', 'format'))
    .usage('[options] [list|check] [dir]')
    .argument('[words...]', 'list (the default) or check, and a folder (default: runbooks.dir, else ./runbooks)')
    .action(async (words, flags) => exit(await (await import('./runbooks.ts')).runRunbooks(words, flags)));

  addTaskActions(command('tasks', "use a server's task board; the token comes from LOOKOUT_TOKEN", []), sharedFlags);

  addMemoryActions(command('memory', 'list, confirm, correct, forget and import what is remembered', []), sharedFlags);

  command('doctor', 'try each connection, and check that the identity is read-only', doctorFlags()).action(
    async (flags) => exit(await (await import('./doctor.ts')).runDoctor(flags)),
  );

  const evalFlags = [
    new Option('--model', "score the configured model, without the code's findings"),
    ...sharedFlags('config', 'format'),
  ];
  command('eval', 'replay scenarios, and score the reports against their expected answers', evalFlags)
    .argument('[dir]', 'a scenario, or a folder of them', './scenarios')
    .action(async (directory, flags) => exit(await (await import('./eval.ts')).runEval(directory, flags)));

  command('demo', 'investigate a real alert over a recording of a broken cluster', [
    formatFlag(),
    new Option('--serve', 'show several recorded incidents in the web page, on this machine'),
  ]).action(async (flags) => {
    if (!flags.serve) return exit(await (await import('./demo.ts')).runDemo(flags));
    await (await import('./demo-serve.ts')).serveDemo();
    exit(exitCodes.ran);
  });

  command('serve', 'investigate alerts as they arrive, and serve the task board and the web page', fleetFlags()).action(
    async (flags) => {
      await (await import('./serve.ts')).serve(flags);
      exit(exitCodes.ran);
    },
  );

  command('mcp', "serve Lookout's tools to a coding assistant, over stdio", sourceFlags()).action(async (flags) =>
    exit(await (await import('./mcp.ts')).runMcp(flags)),
  );

  return program;
}

/** kubectl takes flags on either side of the command; commander wants the command first. */
function commandFirst(args: string[], program: Command): string[] {
  const valued = program.commands.flatMap(({ options }) => options.filter(({ required }) => required));
  const takesValue = new Set(valued.flatMap(({ short, long }) => [short, long]));
  let at = 0;
  while (args[at]?.startsWith('-')) at += takesValue.has(args[at]) ? 2 : 1;
  const rest = args.toSpliced(at, 1);
  const parent = program.commands.find((command) => command.name() === args[at] && command.commands.length > 0);
  return [...args.slice(at, at + 1), ...(parent ? commandFirst(rest, parent) : rest)];
}

function usageError(error: CommanderError, command: string | undefined): LookoutError {
  const [problem = '', suggestion] = error.message.replace(/^error: /, '').split(/\n\((?=Did you mean)/);
  const message = error.code === 'commander.help' ? 'there is no such command' : problem;
  return new LookoutError('input', {
    message: sentence(message.replace(/^./, (first) => first.toUpperCase())),
    hint: suggestion?.replace(/\)$/, '') ?? `See "lookout ${command ? `${command} ` : ''}--help".`,
  });
}

export async function run(typed: string[]): Promise<void> {
  const program = createProgram();
  const args = typed.length > 0 ? commandFirst(typed, program) : ['--help'];
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === exitCodes.ran) return;
    const command = program.commands.find((candidate) => candidate.name() === args[0])?.name();
    if (error.code !== 'commander.unknownOption' || command) throw usageError(error, command);
    throw new LookoutError('input', {
      message: `Name a command: ${program.commands.map((each) => each.name()).join(', ')}.`,
      hint: 'See "lookout --help".',
    });
  }
}
