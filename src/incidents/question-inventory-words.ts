/** A question about what is installed, rather than about what is wrong. */
export interface Inventory {
  /** An image, a workload or `kubernetes`. Without it, every image. */
  name?: string | undefined;
  /** Without a leading v. */
  version?: string | undefined;
  /** A namespace. */
  place?: string | undefined;
  /** It can only be about software, so "nothing runs it" is an answer. */
  sure: boolean;
}

const trouble =
  /\b(?:why|how|fail\w*|crash\w*|broke\w*|wrong|errors?|pull\w*|chang\w*|before|previous|should|latest version|skew)\b/;
const frame = new Set(
  `what which where who is are do does we our us you it there any anything anyone anywhere everywhere the a an of on at in for
  to and still currently now right today list show tell me please give find all each every this that these across fleet cluster
  clusters run runs running use uses using used have has deployed installed version versions image images tag tags release
  workload workloads deployment deployments deploy statefulset daemonset cronjob pod pods container containers node nodes
  namespace namespaces service services app apps with s`.split(/\s+/),
);
const ownNames = /^(?:kubernetes|k8s|kubelets?|kube)$/;

/** Undefined unless the question is only a name and a version in the usual words. Any other word may change its sense. */
export function inventoryIn(question: string): Inventory | undefined {
  const text = question.toLowerCase();
  const versioned = /\b(?:versions?|images?|tags?)\b/.test(text);
  if (
    trouble.test(text) ||
    !(versioned || /\b(?:runs?|running|uses?|using|ha(?:ve|s)|deployed|installed|on)\b/.test(text))
  ) {
    return undefined;
  }
  const placed = /(?:\b(?:in(?: the)?(?: namespace)?|namespace)|\s-n) ([a-z\d][a-z\d-]*)/g;
  const place = [...text.matchAll(placed)].map(([, name = '']) => name).find((name) => !frame.has(name));
  const words = (text.match(/[a-z\d](?:[\w./:-]*[a-z\d])?/g) ?? [])
    .map((word) => word.replace(/^(?:deploy(?:ment)?|sts|statefulset|ds|daemonset|pod)\//, ''))
    .flatMap((word) => word.split(/:(?=[^/]+$)/).map((part, at) => (at > 0 ? `:${part}` : part)))
    .filter((word) => !frame.has(word) && word !== 'n');
  if (place) words.splice(words.lastIndexOf(place), 1);
  const [version, second] = words.filter((word) => /^:|^v?\d+(?:$|[.-])/.test(word));
  const [name, another] = words.filter((word) => word !== version);
  if (second !== undefined || another !== undefined) return undefined;
  const number = version?.replace(/^:?(?:v(?=\d))?/, '').replace(/\.x$/, '');
  if (name === undefined ? !/\b(?:images?|tags?)\b/.test(text) : ownNames.test(name)) {
    const meant = name ? versioned || version : versioned && /\b(?:clusters?|nodes?)\b/.test(text);
    return meant ? { name: 'kubernetes', sure: true } : undefined;
  }
  // "Is api running?" asks after its health.
  const locates =
    /\b(?:which|what) (?:clusters?|workloads?|namespaces?) (?:are |still )*(?:runs?|running|uses?|using)\b/.test(text);
  if (!versioned && !version && !locates && !/\b(?:deployed|installed)\b|^(?:where|do we)\b/.test(text.trim()))
    return undefined;
  return { name, version: number, place, sure: versioned || version !== undefined || locates };
}
