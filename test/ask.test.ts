import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { resume, waitingRun } from '../src/cli/ask-resume.ts';
import { openScenario } from '../src/cli/eval-folders.ts';
import { attend } from '../src/cli/runs-attend.ts';
import { readRun } from '../src/cli/runs-file.ts';
import { findRun, storeRun } from '../src/cli/runs-store.ts';
import { present } from '../src/domain/reads.ts';
import { builtInEngine } from '../src/engines/built-in.ts';
import { answering, calling, scriptedModel } from '../src/engines/testing/scripted.ts';
import { Gate } from '../src/evidence/gate.ts';
import { consult } from '../src/incidents/consult.ts';
import { investigateThrough } from '../src/incidents/investigate.ts';
import { ask } from '../src/incidents/question.ts';
import { scoreModel, withoutConclusions } from '../src/incidents/scenarios/model-score.ts';
import { renderModelScorecard } from '../src/incidents/scenarios/model-scorecard.ts';
import { startFakeOpenAi } from '../src/sources/models/testing/fake-openai.ts';

const dir = mkdtempSync(join(tmpdir(), 'lookout-ask-'));
afterAll(() => rmSync(dir, { recursive: true }));

const crash = 'scenarios/crash-fatal-among-noise';
const budget = {
  contextTokens: 32768,
  outputTokens: 512,
  steps: 8,
  toolCalls: 8,
  tokens: 1e6,
  concurrency: 2,
  tokensPerMinute: 1e7,
};
const cause = {
  kind: 'StatefulSet',
  namespace: 'search',
  name: 'indexer',
  title: 'It exits on a checksum mismatch',
  fix: 'Restore the index',
};

/** Cites all of the brief's evidence that it sees. */
function truthful(prompt) {
  const evidence = [...new Set(JSON.stringify(prompt).match(/(?<=\\n\[)e\d+(?=\])/g))];
  return { claims: [{ text: 'The indexer logs "checksum mismatch".', evidence }], cause };
}

function consultantOf(replies, tools = []) {
  const model = scriptedModel(replies);
  const engine = builtInEngine({ model, name: 'scripted', budget });
  return { model, engine, use: 'always', deadlineMs: 10_000, outsideTools: async () => ({ tools, gaps: [] }) };
}

async function newGate() {
  return new Gate({ cluster: (await openScenario(crash)).cluster });
}

function newPerson(env = { XDG_STATE_HOME: mkdtempSync(join(dir, 'state-')) }, approved = undefined) {
  const decision = { approved, by: 'ops', at: '2026-03-01T03:00:00Z' };
  return {
    env,
    signal: new AbortController().signal,
    tell: () => {},
    decide: approved === undefined ? undefined : async () => decision,
  };
}

async function guardedRun(person) {
  const made = [];
  const run = async () => present([{ source: 'x', query: 'probe', excerpt: `call ${made.push(1)}` }]);
  const tool = {
    spec: { name: 'x_probe', description: 'Probes.', parameters: { type: 'object' } },
    admit: () => ({ admitted: true, needsApproval: true, run }),
  };
  const consultant = consultantOf([calling('x_probe'), (request) => answering(truthful(request))], [tool]);
  const gate = await newGate();
  const outcome = await attend(person, gate, (hooks) =>
    ask({ question: 'why is indexer down?' }, gate, consultant, hooks),
  );
  return { ...outcome, made, consultant };
}

describe('a call that needs approval', () => {
  it.each([
    [true, 1],
    [false, 0],
  ])('approved: %s, is made %i times', async (approved, times) => {
    const { report, made } = await guardedRun(newPerson(undefined, approved));
    expect([report.model.state, made.length]).toEqual(['answered', times]);
  });

  it('waits with nobody there, and is made once when resumed twice at the same time', async () => {
    const absent = newPerson();
    const { report, trajectory, made, consultant } = await guardedRun(absent);
    expect([report.model.state, report.final, made.length]).toEqual(['waiting', false, 0]);
    await expect(waitingRun(trajectory.id, absent)).rejects.toThrow('needs a terminal');

    const person = newPerson(absent.env, true);
    const run = await waitingRun(trajectory.id.slice(0, 8), person);
    await expect(resume({ ...run, cluster: 'other' }, await newGate(), consultant, person)).rejects.toThrow(
      'is about the cluster "other"',
    );
    const both = await Promise.allSettled([0, 1].map(async () => resume(run, await newGate(), consultant, person)));
    expect(both.map(({ value, reason }) => value?.report.model.state ?? reason.message).sort()).toEqual([
      expect.stringContaining('was already decided'),
      'answered',
    ]);
    expect(made).toHaveLength(1);
    await expect(waitingRun(trajectory.id, person)).rejects.toThrow('waits for nothing: it has ended');
  });
});

describe('stored runs', () => {
  it('are private, and the oldest make room', async () => {
    const person = newPerson();
    const { trajectory, request } = await guardedRun(person);
    const folder = join(person.env.XDG_STATE_HOME, 'lookout/runs');
    const first = await findRun(trajectory.id, person.env);
    expect(statSync(first).mode & 0o777).toBe(0o600);
    utimesSync(first, 1, 1);
    for (let n = 0; n < 199; n++) writeFileSync(join(folder, `old-${n}.json`), '');
    await storeRun({ cluster: 'c', request, trajectory: { ...trajectory, id: 'newest' } }, person.env);
    expect(readdirSync(folder)).toHaveLength(200);
    await expect(findRun(trajectory.id, person.env)).rejects.toThrow('There is no run');
    await expect(findRun('old-', person.env)).rejects.toThrow('Several runs');
  });

  it('are read bare, from the server or as PowerShell saves them, and refused when damaged', async () => {
    const { trajectory } = await guardedRun(newPerson(undefined, true));
    const read = (value, encoding = 'utf8') => {
      writeFileSync(join(dir, 'run.json'), `\ufeff${JSON.stringify(value)}\r\n`, encoding);
      return readRun(join(dir, 'run.json'));
    };
    expect((await read(trajectory)).trajectory).toEqual(trajectory);
    expect((await read({ id: 'x', request: 7, trajectory }, 'utf16le')).trajectory).toEqual(trajectory);
    await expect(read(null)).rejects.toThrow('holds no run');
    await expect(read({ ...trajectory, version: 2 })).rejects.toThrow('Upgrade Lookout.');
    await expect(read({ ...trajectory, steps: [{ type: 'note' }] })).rejects.toThrow('damaged run: steps.0.text');
    await expect(read({ ...trajectory, id: '../x' })).rejects.toThrow('damaged run: id');
  });
});

describe('scoring a model', () => {
  async function scored(folder, reply) {
    const { scenario, cluster, request } = await openScenario(folder);
    const gate = new Gate({ cluster });
    const found = await investigateThrough(gate, request);
    const consultant = consultantOf([(prompt) => JSON.stringify(reply(truthful(prompt)))]);
    const { report, trajectory } = await consult(consultant, gate, { report: withoutConclusions(found), request });
    for (const { title } of found.findings) expect(trajectory.brief.text).not.toContain(title);
    return { name: 'one', run: 'r', ...scoreModel(report, trajectory, scenario.expect) };
  }

  it("gives it no credit for the code's findings", async () => {
    const scores = [
      await scored(crash, (answer) => answer),
      await scored(crash, ({ claims }) => ({ claims })),
      await scored(crash, ({ claims }) => ({ claims, cause: { ...cause, name: 'other' } })),
      await scored(crash, () => ({ claims: [{ text: 'It restarted 977 times.', evidence: ['e99'] }], cause })),
      await scored(crash, () => 'no idea'),
      await scored('scenarios/healthy-plain', () => ({ claims: [{ text: 'All is well.', evidence: [] }] })),
      await scored('scenarios/healthy-plain', (answer) => answer),
    ];
    expect(scores.map(({ answer }) => answer)).toEqual([
      'right',
      'none',
      'wrong',
      'unproven',
      'failed',
      'right',
      'wrong',
    ]);
    expect(scores[0]).toMatchObject({ evidence: 'brief', verified: 1, dropped: 0, modelCalls: 1 });
    expect(JSON.parse(renderModelScorecard('m', scores, 'json')).total).toMatchObject({
      faults: { right: 1, of: 5 },
      healthy: { right: 1, of: 2 },
    });
    expect(renderModelScorecard('m', scores, 'text')).toMatch(/^Total +2\/7 +5\/5 /m);
  });
});

it('the built command answers, replays, and survives Ctrl-C, a dead model and a state folder it cannot write', async () => {
  const fake = await startFakeOpenAi((body) => {
    const prompt = JSON.stringify(body.messages);
    return prompt.includes('take your time') ? { hang: true } : { text: truthful(body.messages) };
  });
  onTestFinished(fake.close);
  cpSync('dist', join(dir, 'dist'), { recursive: true });
  mkdirSync(join(dir, 'home'));
  const configure = (name, url) =>
    writeFileSync(join(dir, name), `model: {provider: openai-compatible, url: "${url}", name: fake, use: always}`);
  configure('lookout.yaml', fake.url);
  const from = ['--from', resolve(crash, 'recording.json.gz'), '-o', 'json'];
  const start = (args, env = {}) =>
    spawn(process.execPath, ['dist/cli.js', ...args], { cwd: dir, env: { HOME: join(dir, 'home'), ...env } });
  async function ended(child) {
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, stderr, report: stdout && JSON.parse(stdout) };
  }

  const slow = start(['ask', 'take your time', ...from]);
  const interrupted = ended(slow);
  const refusing = await startFakeOpenAi({ status: 401, body: { error: { message: 'No.' } } });
  onTestFinished(refusing.close);
  configure('dead.yaml', refusing.url);
  const [asked, dead] = await Promise.all([
    ended(start(['ask', 'why is indexer failing?', ...from])),
    ended(
      start(['investigate', '--config', 'dead.yaml', '--record', 'again.json', ...from], {
        XDG_STATE_HOME: join(dir, 'dead.yaml'),
      }),
    ),
  ]);
  expect(asked).toMatchObject({ code: 0, stderr: expect.stringMatching(/^model +replies/m) });
  expect(asked.report).toMatchObject({
    subject: 'StatefulSet search/indexer',
    model: { claims: [{ verified: true }] },
  });
  expect(dead).toMatchObject({ code: 0, stderr: expect.stringContaining('Cannot store this run') });
  expect(dead.report).toMatchObject({ status: 'degraded', findings: [{ cause: 'app-crash' }] });
  expect(JSON.parse(readFileSync(join(dir, 'again.json'), 'utf8')).format).toBe('lookout-recording');

  await expect.poll(() => fake.requests.length, { timeout: 20_000 }).toBe(2);
  slow.kill('SIGINT');
  const replayed = await ended(start(['ask', '--replay', asked.report.model.run, '-o', 'json']));
  expect(replayed.report.model).toEqual(asked.report.model);
  expect(fake.requests).toHaveLength(2);
  const { code, report } = await interrupted;
  expect([code, report.findings[0].cause, report.gaps.at(-1).reason]).toEqual([
    130,
    'app-crash',
    'The run was interrupted.',
  ]);
});
