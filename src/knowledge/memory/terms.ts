import { wordsOf } from '../../domain/memory-terms.ts';

/** The words of any Kubernetes incident. A young memory has too few entries to show that they are common. */
const everyday = `
kubernetes kube k8s kubectl kubelet cluster namespace node pod container deployment stateful set statefulset daemon
daemonset replica replicaset job cron cronjob service svc endpoint ingress volume claim pvc persistent config map
configmap secret image tag registry pull probe liveness readiness startup ready available unavailable healthy unhealthy
health healthz check status state phase reason message event warning error err fatal panic exception fail failure
crash loop looping back backoff restart start stop exit code kill oom terminate run running wait pending schedule
scheduler unschedulable memory cpu limit request resource usage use high low rate ratio percent latency slow timeout
alert fire resolve critical info debug warn log line rollout roll rollback revision release deploy version update
upgrade change new old create delete remove add missing miss found find exist name value key field spec label selector
match mismatch port http https tcp get post connect connection refuse dial host address server client app application
api web worker backend frontend main default prod production staging system process call return respond response answer
read write open close load keep make take give go went got need want try attempt retry reach exceed full empty large
small long short first next previous latest current many few less several during always never already later work broke
broken break cause fix issue problem incident outage impact root summary user customer team traffic down drop raise
increase grow rise spike show say see seen report point expect unable invalid unknown wrong bad normal level msg file
path data number count total size local internal io com org www example target instance metric threshold above below
stuck complete finish end begin began left hold held allow deny mount env environment variable init manifest apply
generation desired condition type true false none null nil rpc desc context deadline insufficient capacity kernel
serve listen receive send sent pass like look right good well way thing hit ran kept came come become became
another taken used using timed exceeded class directory reject accept scale save slot block
action attach detail allowed needed gave given made means likely usually often instead else whether either none itself
preemption helpful deallocate allocatable free unpack reference ref template ask strategy recreate statuscode bind
storage mode etc conf command sh echo busybox head account serviceaccount`;

let generic: ReadonlySet<string> | undefined;

export function isGeneric(word: string): boolean {
  generic ??= new Set(everyday.split('\n').flatMap(wordsOf));
  return generic.has(word);
}

/** From 0 to 1: how much it says that two texts share the word, which `holders` of all `entries` hold. */
export function weightOf(word: string, holders: number, entries: number): number {
  const rarity = 1 - Math.log(Math.max(holders, 1)) / Math.log(entries + 20);
  return isGeneric(word) ? rarity / 4 : rarity;
}
