// What the demos read: each file's name in dist/, and its source.
const served = [
  'chain-across-namespaces',
  'healthy-noisy-web',
  'memory-leak-in-metrics',
  'oom-limit-lowered',
  'two-unrelated-faults',
  'webhook-backend-down',
];

export const demoFiles = new Map([
  ['demo-alert.json', 'scenarios/liveness-path-changed/alert.json'],
  ['demo-recording.json.gz', 'scenarios/liveness-path-changed/recording.json.gz'],
  ...served.map((name) => [`demo-${name}.json.gz`, `scenarios/${name}/recording.json.gz`]),
]);
