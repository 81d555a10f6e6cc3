import type { Card } from '../domain/chat.ts';
import type { Incident } from '../domain/incidents.ts';
import { type LinkSettings, type Placeholder, placeholderPattern } from '../domain/links.ts';
import type { Finding, Report } from '../domain/report.ts';

type Subject = Pick<Incident, 'id' | 'cluster' | 'openedAt' | 'updatedAt' | 'resolvedAt' | 'alerts'>;
type Values = Partial<Record<string, string>>;

const marginMs = 1_800_000;
const longestValue = 253;

/** The Argo CD Application that is at fault, or that synced the change. */
function applicationOf({ findings: [finding], evidence }: Report): string | undefined {
  if (!finding) return undefined;
  const objects = [finding.object, ...finding.path.map(({ object }) => object), ...finding.affected];
  const named = objects.find(({ group, kind }) => group === 'argoproj.io' && kind === 'Application');
  if (named) return named.name;
  const cited = evidence.filter(({ id }) => finding.change?.evidence.includes(id));
  return cited
    .map(({ query }) => / applications?\.argoproj\.io[ /]([a-z\d][a-z\d.-]*)/i.exec(query)?.[1])
    .find(Boolean);
}

function windowOf(incident: Subject, changedAt: string | undefined): Partial<Record<Placeholder, string>> {
  const opened = Date.parse(incident.openedAt);
  const changed = Date.parse(changedAt ?? '');
  // A change of long ago would flatten the graph.
  const from = (changed < opened && opened - changed < 12 * marginMs ? changed : opened) - marginMs;
  const to = Date.parse(incident.resolvedAt ?? incident.updatedAt) + marginMs;
  if (Number.isNaN(from + to)) return {};
  return { from: `${from}`, to: `${to}`, fromIso: new Date(from).toISOString(), toIso: new Date(to).toISOString() };
}

function findingOf(report: Report | null): Finding | undefined {
  return report?.findings.find(({ object }) => object.kind !== 'AlertRule');
}

function valuesOf(incident: Subject, report: Report | null): Partial<Record<Placeholder, string>> {
  const finding = findingOf(report);
  const labelled = incident.alerts.map(({ labels }) => labels.namespace ?? '');
  const commit = finding?.change?.source?.commit ?? finding?.change?.commit ?? '';
  return {
    incident: incident.id,
    cluster: incident.cluster,
    namespace: finding?.object.namespace || labelled.find((name) => /^[a-z\d][a-z\d-]{0,62}$/.test(name)),
    kind: finding?.object.kind,
    name: finding?.object.name,
    app: report ? applicationOf(report) : undefined,
    commit: /^[\da-f]{7,64}$/.test(commit) ? commit : undefined,
    ...windowOf(incident, finding?.change?.at),
  };
}

/** Undefined for what cannot be one harmless piece of an address. `..` would climb the path however it is encoded. */
function encoded(value: string | undefined): string | undefined {
  if (!value || value.length > longestValue || /^\.+$|\p{Surrogate}/u.test(value)) return undefined;
  return encodeURIComponent(value).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

function filled(template: string, values: Values): string | undefined {
  const names = [...template.matchAll(placeholderPattern)].map(([, name = '']) => name);
  if (names.some((name) => encoded(values[name]) === undefined)) return undefined;
  const url = template.replace(placeholderPattern, (_, name: string) => encoded(values[name]) ?? '');
  return URL.canParse(url) ? new URL(url).href.replace(/[|{}]/g, encodeURIComponent) : undefined;
}

/** Unless the change names its repository, among several there must be one that the evidence names. */
function commitTemplate({ repositories, links }: LinkSettings, report: Report | null): string | undefined {
  if (links.some(({ url }) => url.includes('{commit}'))) return undefined;
  const source = findingOf(report)?.change?.source;
  const all = repositories
    .filter(({ name }) => !source || name === source.repository)
    .map(({ url }) => url.replace(/(\.git)?\/*$/, ''));
  const named = (url: string): boolean => report?.evidence.some(({ excerpt }) => excerpt.includes(url)) ?? false;
  const [url, other] = all.length === 1 ? all : all.filter(named);
  if (!url || other || !/^https?:/.test(url)) return undefined;
  return `${url}/${new URL(url).hostname.includes('bitbucket') ? 'commits' : 'commit'}/{commit}`;
}

export function incidentPage(publicUrl: string, id: string): string {
  return pageTemplate(publicUrl).replace('{incident}', id);
}

export function proposalPage(publicUrl: string, id: string): string {
  return pageTemplate(publicUrl).replace('/incidents/{incident}', `/proposals/${id}`);
}

export function taskPage(publicUrl: string, id: string): string {
  return pageTemplate(publicUrl).replace('/incidents/{incident}', `/tasks/${id}`);
}

function pageTemplate(publicUrl: string): string {
  const { origin, pathname } = new URL(publicUrl);
  return `${origin}${pathname.replace(/\/+$/, '')}/incidents/{incident}`;
}

/** Each address is a configured one with encoded values in it. A link that lacks a value is left out. */
export function linksFor(incident: Subject, report: Report | null, settings: LinkSettings): Card['links'] {
  const values = valuesOf(incident, report);
  const templates = [
    { text: 'Incident', url: settings.publicUrl && pageTemplate(settings.publicUrl) },
    { text: `Commit ${values.commit?.slice(0, 7)}`, url: commitTemplate(settings, report) },
    ...settings.links.filter(({ clusters }) => clusters?.includes(incident.cluster) ?? true),
  ];
  return templates.flatMap(({ text, url: template }) => {
    const url = template && filled(template, values);
    return url ? [{ text, url }] : [];
  });
}
