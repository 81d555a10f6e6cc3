/** An alert's labels, read by what they mean rather than by how they are spelt. */
export interface SubjectLabels {
  alertname: string;
  /** The namespace of what the alert is about. */
  namespace: string | undefined;
  /** The scrape job, then whatever else names the program that served the metric. */
  scraper: string[];
  /** The label's value as it is. */
  text(label: string): string | undefined;
  /** The first of these labels whose value could be an object's name. */
  name(...labels: string[]): string | undefined;
}

const objectName = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;

/** Labels that Prometheus attaches to describe the scraped target. They displace a metric's own to `exported_*`. */
const targetLabels = new Set(['namespace', 'pod', 'container', 'service']);

export function asName(value: string | undefined): string | undefined {
  // A service mesh writes "unknown" for a peer that it cannot identify.
  return value && value !== 'unknown' && objectName.test(value) ? value : undefined;
}

/** Prometheus, OpenTelemetry and Loki, Fluent Bit, older scrape configs, and Datadog. */
function spellings(label: string): string[] {
  return [
    label,
    `k8s_${label}_name`,
    `kubernetes_${label}_name`,
    `kubernetes_${label}`,
    `k8s_${label}`,
    `kube_${label}`,
    // `service_name` is OpenTelemetry's name for a program, not a Service.
    ...(label === 'service' ? [] : [`${label}_name`]),
  ];
}

export function readLabels(raw: Record<string, string>): SubjectLabels {
  const labels = new Map<string, string>();
  for (const [label, value] of Object.entries(raw))
    if (value) labels.set(label.toLowerCase().replace(/[./-]/g, '_'), value);
  const displaced = labels.has('exported_namespace');

  function nameIn(label: string): string | undefined {
    const exported = labels.get(`exported_${label}`);
    if (exported !== undefined || (displaced && targetLabels.has(label))) return asName(exported);
    return spellings(label)
      .map((spelling) => asName(labels.get(spelling)))
      .find(Boolean);
  }

  return {
    alertname: labels.get('alertname') ?? '',
    namespace: nameIn('namespace'),
    scraper: ['job', 'service', 'app_kubernetes_io_name', 'app'].map((label) => labels.get(label) ?? ''),
    text: (label) => labels.get(label),
    name: (...wanted) => wanted.map(nameIn).find(Boolean),
  };
}
